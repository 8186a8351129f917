import asyncio
from datetime import UTC, datetime, timedelta
from random import Random

import pytest

from tests.memory.sleep.nights import (
    FLAKY,
    NOW,
    TOPICS,
    changes,
    days_ago,
    everything,
    live,
    note_everything,
    observe,
    remember,
    sleep,
)
from tests.users import until
from thoughtkeep.memory.sleep.jobs import CRON_JOB, on_start
from thoughtkeep.memory.sleep.night import Counts
from thoughtkeep.memory.sleep.runs import latest_run
from thoughtkeep.memory.sleep.steps import ROUTINES

PARTS = ["scheduler", "importer", "gateway", "renderer", "indexer", "mailer"]
FAULTS = [
    "leaks memory",
    "drops requests",
    "logs too much",
    "starts slowly",
    "holds a lock",
    "retries forever",
]
WHEN = "whenever the nightly batch is running against our shared staging database from a fresh checkout"


def an_agents_note(random, **fields):
    part, filler = random.choice(PARTS), random.choice(["", "really ", "clearly "])
    return {"text": f"the {part} {filler}{random.choice(FAULTS)} {WHEN}", "tags": [part], **fields}


async def fill(user, random):
    notes = [an_agents_note(random, captured_at=days_ago(random.randrange(120))) for _ in range(16)]
    await observe(user, notes + [{"text": text, "tags": ["flaky"]} for text in FLAKY[:3]])
    people, places = ["Priya Raman", "Tomas Berg", "Lena Vogel", "Omar Haddad"], ["Lisbon", "Oslo", "Kyoto"]
    return await remember(
        user,
        [
            {
                "text": f"{random.choice(people)} spent {days} days in {random.choice(places)}.",
                "captured_at": days_ago(days),
                "forget_after": random.choice([None, None, days_ago(1)]),
            }
            for days in random.sample(range(400), 10)
        ],
    )


@pytest.mark.parametrize("seed", range(2))
async def test_a_dry_run_and_a_second_run_change_nothing(user, seed):
    await fill(user, Random(seed))
    own_words, untouched = await live(user, author="user"), await everything(user)
    rehearsed = changes(await sleep(user, NOW, dry_run=True))
    assert await everything(user) == untouched

    done = changes(await sleep(user, NOW))
    assert done["expire.past_forget_after"] == rehearsed["expire.past_forget_after"]
    assert done.keys() & rehearsed.keys() >= {"expire.unused", "summaries.written", "insights.created"}
    assert await live(user, author="user") == own_words

    once = await everything(user)
    assert changes(await sleep(user, NOW)) == {}
    await note_everything(user)
    assert changes(await sleep(user, NOW)) == {}
    assert await everything(user) == once


async def test_a_year_of_an_agents_writes_stays_bounded_and_keeps_its_heuristics(user):
    random, heuristics, sizes = Random(1), [], []
    for month, days in enumerate(range(360, -1, -30)):
        await observe(user, [an_agents_note(random, captured_at=days_ago(days)) for _ in range(4)])
        await observe(
            user,
            [f"build {month}{number} broke on a missing fixture" for number in range(2)],
            captured_at=days_ago(days),
        )
        heuristics += (
            await observe(
                user,
                [f"always rerun job {month} before a release"],
                category="heuristic",
                captured_at=days_ago(days),
            )
            if month % 4 == 0
            else []
        )
        await sleep(user, NOW - timedelta(days=days))
        sizes.append(len(await live(user)))
    # Four months' writes are within 90 days, and each part may have an insight or two.
    assert max(sizes) <= 4 * 6 + 2 * len(PARTS) + len(heuristics)
    assert (await live(user, category="heuristic")).keys() == set(heuristics)
    await note_everything(user)
    assert changes(await sleep(user, NOW)) == {}


async def test_a_failed_run_resumes_at_its_step_and_stops_nobody_else(new_user, monkeypatch):
    unlucky, lucky, taken = await new_user(), await new_user(), []

    async def first(night):
        taken.append((night.tenant.id, "first"))
        return Counts()

    async def second(night):
        taken.append((night.tenant.id, "second"))
        if taken.count((unlucky.id, "second")) == 1 and night.tenant.id == unlucky.id:
            raise OverflowError
        return Counts()

    monkeypatch.setitem(ROUTINES, "night", {"first": first, "second": second})
    failed = await unlucky.call("POST", "/api/sleep/runs", {"wait": True})
    assert (failed["state"], failed["error"]) == ("failed", "OverflowError")
    assert (await lucky.call("POST", "/api/sleep/runs", {"wait": True}))["state"] == "done"

    async def resumed():
        return (await latest_run(unlucky.tenant)).state == "done"

    await until(resumed)
    assert [step for who, step in taken if who == unlucky.id] == ["first", "second", "second"]


async def test_one_users_runs_never_overlap(user, monkeypatch):
    inside, most = set(), []

    async def step(night):
        inside.add(night.run_id)
        await asyncio.sleep(0.2)
        most.append(len(inside))
        inside.remove(night.run_id)
        return Counts()

    monkeypatch.setitem(ROUTINES, "night", {"step": step})
    requests = (user.call("POST", "/api/sleep/runs", {"wait": True, "dry_run": dry}) for dry in (True, False))
    await asyncio.gather(*requests)
    assert most == [1, 1]
    first = await user.call("GET", "/api/sleep/runs", limit=1)
    second = await user.call("GET", "/api/sleep/runs", limit=1, cursor=first["next_cursor"])
    assert {page["items"][0]["dry_run"] for page in (first, second)} == {True, False}


async def test_an_admin_consolidates_a_user_who_alone_sees_the_run(user, new_user):
    admin, body = await new_user(is_admin=True), {"user_id": str(user.id), "wait": True}
    await remember(user, TOPICS[:3])
    assert (await user.client.post("/api/admin/consolidate", json=body)).status_code == 403
    result = await admin.call("POST", "/api/admin/consolidate", body)
    assert result["state"] == "done"
    assert [step["name"] for step in result["steps"]] == list(ROUTINES["night"])
    address = f"/api/sleep/runs/{result['runs'][0]['id']}"
    assert (await user.call("GET", address))["steps"] == result["steps"]
    assert (await admin.client.get(address)).status_code == 404


async def test_a_key_for_one_space_cannot_consolidate_the_others(user):
    await observe(user, FLAKY[:1])
    limited = await user.with_key(name="repo", spaces=["repo"])
    assert (await limited.client.post("/api/sleep/runs")).status_code == 403
    assert (await limited.call("POST", "/api/sleep/runs", {"space": "repo", "wait": True}))["state"] == "done"


async def test_an_account_that_has_slept_can_be_deleted(user, admin_db):
    await remember(user, TOPICS[:3])
    await observe(user, FLAKY[:3], tags=["flaky"])
    await sleep(user)
    await admin_db.execute("DELETE FROM account WHERE id = $1", user.id)
    assert await admin_db.fetchval("SELECT count(*) FROM job WHERE user_id = $1", user.id) == 0


async def test_real_pg_cron_starts_a_run(user, runtime, admin_db):
    await admin_db.execute("UPDATE account SET created_at = now() - interval '9 days' WHERE id = $1", user.id)
    await admin_db.execute(
        "SELECT cron.schedule(jobname, '1 seconds', command) FROM cron.job WHERE jobname = $1", CRON_JOB
    )
    try:
        run = await until(lambda: latest_run(user.tenant))
    finally:
        await on_start(runtime)
    await user.settled()
    assert run.scheduled
    assert (await latest_run(user.tenant)).state == "done"


async def test_the_clock_follows_the_users_zone_and_catches_up_once(new_user, admin_db):
    user = await new_user(timezone="Asia/Singapore")
    await observe(user, FLAKY[:1])

    async def queued_at(day, hour):
        moment = datetime(2020, 1, day, hour, tzinfo=UTC)
        await admin_db.execute("SELECT queue_due_sleep(3, 6, $1)", moment)
        stamped = (
            "UPDATE sleep_run SET created_at = $2, state = 'done' WHERE user_id = $1 AND created_at > $2"
        )
        return [row["plan"] for row in await admin_db.fetch(f"{stamped} RETURNING plan", user.id, moment)]

    rehearsal = admin_db.transaction()
    await rehearsal.start()
    for table, owner in (("account", "id"), ("space", "user_id")):
        await admin_db.execute(
            f"UPDATE {table} SET created_at = '2020-01-01 17:00Z' WHERE {owner} = $1", user.id
        )
    # Three in the morning in Singapore is 19:00 in UTC.
    ticks = [(1, 18), (1, 19), (1, 20), (2, 2), (2, 3), (9, 12), (9, 13)]
    assert [await queued_at(*tick) for tick in ticks] == [[], ["night"], [], ["insights"], [], ["night"], []]
    await rehearsal.rollback()
