"""A later thought closes a task, or moves a plan."""

from datetime import UTC, datetime, timedelta

from tests.memory.graph.test_agenda import agenda, day

AN_HOUR_AGO = (datetime.now(UTC) - timedelta(hours=1)).isoformat()


async def listed(user, path="/api/open-loops"):
    await user.settled()
    return [each["id"] for each in (await user.call("GET", path))["items"]]


async def follows(user, earlier, text, verdict):
    """A later thought, and the user's word on it, so that no judge has to be right."""
    later = await user.capture(text)
    await user.call("POST", f"/api/thoughts/{earlier['id']}/verdict", {"verdict": verdict, "by": later["id"]})
    return later


async def test_a_report_closes_its_task_until_it_is_trashed_edited_or_denied(user):
    task = await user.capture("Need to renew my passport", captured_at=AN_HOUR_AGO)
    path = f"/api/thoughts/{task['id']}"
    assert await listed(user) == [task["id"]]
    report = await user.capture("Renewed my passport today, finally done")
    said = f"/api/thoughts/{report['id']}"
    assert await listed(user) == await listed(user, "/api/inbox") == []
    assert (await user.call("GET", path))["finished_by"] == report["id"]

    await user.call("DELETE", said)
    assert await listed(user) == [task["id"]]
    await user.call("POST", f"{said}/restore")
    assert await listed(user) == []
    for text in ("The sunset was lovely", "My brother lives in Leeds", "Still have to renew my passport"):
        await user.call("PATCH", said, {"text": text})
        assert set(await listed(user)) == {task["id"], *([report["id"]] if "passport" in text else [])}
    await user.call("PATCH", said, {"text": report["text"]})
    assert await listed(user) == []

    await user.call("PATCH", path, {"status": "open"})
    await user.call("PATCH", said, {"text": report["text"] + "!"})
    assert await listed(user) == [task["id"]]


async def test_a_project_says_what_closed_a_task_and_reaches_its_milestone(user):
    project = await user.call("POST", "/api/projects", {"label": "Shed"})
    path = f"/api/projects/{project['id']}"
    (task,) = (await user.call("POST", f"{path}/tasks", {"text": f"Order wood by {day(4)}"}))["tasks"]
    milestone = {"label": "Stocked", "target_date": str(day(5)), "linked_thought_id": task["id"]}
    await user.call("POST", f"{path}/milestones", milestone)
    report = await follows(user, task, "The planks came", "done")

    assert await agenda(user) == []
    project = await user.call("GET", path)
    closed = project["tasks"][0]
    assert (closed["status"], closed["closed_by"]["id"]) == ("completed", report["id"])
    assert (project["open_task_count"], project["milestones"][0]["completed"]) == (0, True)
    for page in (f"/projects/{project['id']}", f"/thoughts/{task['id']}"):
        html = (await user.client.get(page)).text
        assert "Done, going by:" in html
        assert "not_done" in html

    await user.call("POST", f"/api/thoughts/{task['id']}/verdict", {"verdict": "not_done"})
    assert len(await agenda(user)) == 2


async def test_an_outdated_task_leaves_and_one_report_ends_no_routine(user):
    old = await user.capture("TODO: paint the fence green")
    new = await follows(user, old, "TODO: stain the fence instead", "outdated")
    rent = await user.capture("TODO: pay the rent on the 1st of each month")
    await follows(user, rent, "Paid the rent", "done")
    await user.settled()
    async with user.tenant.transaction() as db:
        await db.run("UPDATE succession SET source = 'local' WHERE earlier_id = :id", id=rent["id"])
    assert set(await listed(user)) == {new["id"], rent["id"]}


async def test_an_appointment_moves_with_its_subject_and_goes_when_it_is_cancelled(user):
    first = await user.capture(f"Dentist on {day(3)} at 3pm")
    second = await follows(user, first, f"moved it to {day(6)}", "outdated")
    third = await follows(user, second, f"moved again, from {day(6)} to {day(8)}", "outdated")
    (entry,) = await agenda(user)
    assert (entry.label, entry.start.date()) == (f"Dentist: {third['text']}", day(8))
    feed = (await user.client.get((await user.call("POST", "/api/calendar"))["url"])).text
    assert (feed.count("BEGIN:VEVENT"), "SUMMARY:Dentist: moved again" in feed) == (1, True)

    await follows(user, third, f"The dentist on {day(8)} is cancelled", "outdated")
    assert await agenda(user) == []


async def test_a_plain_move_needs_no_word_from_the_user(user):
    await user.capture(f"Dentist appointment on {day(3):%-d %B} at 3pm", captured_at=AN_HOUR_AGO)
    await user.capture(f"Dentist appointment moved to {day(6):%-d %B} at 3pm")
    assert [each.start.date() for each in await agenda(user)] == [day(6)]
