"""What older rules read is read again."""

from thoughtkeep.core.jobs.kinds import Job
from thoughtkeep.core.jobs.queue import enqueue


async def test_old_readings_are_renewed_and_what_the_user_or_an_llm_said_stays(user):
    texts = ("Need to renew my passport", "Choir every Monday at 7pm", "The sky is grey", "Buy milk")
    task, routine, done, given = [(await user.capture(text))["id"] for text in texts]
    await user.call("PATCH", f"/api/thoughts/{done}", {"category": "task", "status": "completed"})
    for each in (task, routine, given):
        await user.call("PATCH", f"/api/thoughts/{each}", {"category": "idea"})
    await user.settled()
    async with user.tenant.transaction() as db:
        await db.run("UPDATE thought SET category_given = false WHERE id <> :id", id=given)
        await db.run("UPDATE interpretation SET rules = 0")
        await db.run("UPDATE interpretation SET source = 'llm' WHERE thought_id = :id", id=routine)
        await db.run("UPDATE event SET repeat = NULL, kind = 'milestone'")
        await enqueue(db, Job.REINDEX)
    await user.settled()

    read = [
        await user.call("GET", f"/api/thoughts/{each}/understanding") for each in (task, routine, done, given)
    ]
    assert [each["category"] for each in read] == ["task", "idea", "task", "idea"]
    (event,) = read[1]["events"]
    assert (read[1]["source"], event["kind"], event["repeat"]["unit"]) == ("llm", "milestone", "week")
    async with user.tenant.transaction() as db:
        assert await db.value("SELECT min(rules) FROM interpretation") > 0
