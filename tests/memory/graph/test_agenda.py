"""What is coming up, and the times that it rests on."""

from datetime import UTC, datetime, timedelta

from thoughtkeep.features.projects import tasks
from thoughtkeep.memory.graph import agenda as agenda_module
from thoughtkeep.memory.graph.agenda import MOST_ROUTINES, load_agenda
from thoughtkeep.memory.recall import times as times_module
from thoughtkeep.memory.recall.times import read_times


async def agenda(user):
    await user.settled()
    async with user.tenant.transaction() as db:
        return await load_agenda(db, user.tenant, datetime.now(UTC), 50)


def day(ahead):
    return (datetime.now(UTC) + timedelta(ahead)).date()


async def test_the_agenda_the_context_and_the_project_agree(user):
    project = await user.call("POST", "/api/projects", {"label": "Shed", "target_date": str(day(9))})
    path = f"/api/projects/{project['id']}"
    await user.call("POST", f"{path}/milestones", {"label": "Dry", "target_date": str(day(5))})
    await user.call("POST", f"{path}/tasks", {"text": "Order wood by end of January 2099"})
    done = await user.capture("I must pay the fine by tomorrow")
    await user.call("PATCH", f"/api/thoughts/{done['id']}", {"status": "completed"})
    for text in ("I ran today", "This year is all about health", "I miss her every day"):
        await user.capture(text)

    assert [(each.label, str(each.start.date())) for each in await agenda(user)] == [
        ("Shed: Dry", str(day(5))),
        ("Shed", str(day(9))),
        ("Order wood by end of January 2099", "2099-01-31"),
    ]
    assert (await user.call("GET", path))["tasks"][0]["due"] == "2099-01-31"
    async with user.mcp() as client:
        assert f"{day(5)}: Shed: Dry" in (await client.call_tool("get_context", {})).content[0].text


async def test_a_birthday_that_has_passed_comes_up_next_year(user):
    await user.capture("Mia was born on 1 January 2020")
    (entry,) = await agenda(user)
    assert entry.start.date() == day(-1).replace(year=day(-1).year + 1, month=1, day=1)


async def test_a_date_counts_from_the_edit_that_added_it(user):
    thought = await user.capture("Saw the vet yesterday.", captured_at=f"{day(-14)}T10:00Z")
    for text in (
        "Saw the vet yesterday. Check-up tomorrow at 4pm",
        "Saw our vet yesterday. Check-up tomorrow at 4pm",
    ):
        await user.call("PATCH", f"/api/thoughts/{thought['id']}", {"text": text})
        await user.settled()
        events = (await user.call("GET", "/api/events"))["items"]
        assert [each["start"][:13] for each in events] == [f"{day(-15)}T00", f"{day(1)}T16"]


async def test_a_guessed_half_of_the_day_is_flipped_and_stays_so(user):
    thought = await user.capture("Call mum tomorrow at 6:15")
    (entry,) = await agenda(user)
    assert (entry.start.hour, entry.other_start.hour, entry.guessed) == (18, 6, True)
    path = f"/api/events/{entry.id}"
    assert (await user.client.patch(path, json={"start": f"{day(1)}T07:00"})).status_code == 422
    await user.call("PATCH", path, {"start": f"{day(1)}T06:15"})
    await user.call("PATCH", f"/api/thoughts/{thought['id']}", {"text": "Call mum and dad tomorrow at 6:15"})
    (entry,) = await agenda(user)
    assert (entry.start.hour, entry.end.hour, entry.guessed) == (6, 7, False)


async def test_the_last_days_include_today_and_a_vague_span_matches_no_weekend(user):
    await user.capture("This year I want to read more", captured_at="2023-02-01T10:00Z")
    hike = await user.capture("Hiked up the Brocken", captured_at="2023-05-20T18:00Z")
    note = await user.capture("The boiler makes a ticking noise")
    await user.settled()
    found = await user.recall("what did I do last weekend", as_of="2023-05-24T10:00Z", threshold=0.3)
    assert [each["id"] for each in found] == [hike["id"]]
    async with user.mcp() as client:
        for query in ("last 7 days", "past week", "what did I note in the last 3 days", "letzte 7 Tage"):
            results = (await client.call_tool("retrieve_thoughts", {"query": query})).structured_content[
                "results"
            ]
            assert [each["id"] for each in results] == [note["id"]], query


async def test_what_a_later_thought_outdates_leaves_the_agenda_until_that_is_trashed(user):
    old = await user.capture("Dentist on 5 March 2099 at 3pm")
    new = await user.capture("The dentist moved to 9 March 2099 at 3pm")
    await user.settled()
    async with user.tenant.transaction() as db:
        await db.run("DELETE FROM succession")
        await db.run(
            """
            INSERT INTO succession
                (space_id, earlier_id, later_id, earlier_version, later_version, kind, chance, holds, source)
            SELECT space_id, id, :new, 1, 1, 'outdates', 1, true, 'user' FROM thought WHERE id = :old
            """,
            old=old["id"],
            new=new["id"],
        )
    assert [each.start.day for each in await agenda(user)] == [9]
    await user.call("DELETE", f"/api/thoughts/{new['id']}")
    assert [each.start.day for each in await agenda(user)] == [5]


async def test_a_flipped_half_of_the_day_survives_export_and_import(user, new_user):
    await user.capture("Call mum tomorrow at 6:15")
    (entry,) = await agenda(user)
    await user.call("PATCH", f"/api/events/{entry.id}", {"start": f"{day(1)}T06:15"})
    archive, other = (await user.client.get("/api/export")).content, await new_user()
    assert (await other.client.post("/api/imports", files={"file": ("export.zip", archive)})).is_success
    (entry,) = await agenda(other)
    assert (entry.start.hour, entry.guessed) == (6, False)


async def test_the_context_has_an_old_birthday_and_only_the_latest_routines_and_tasks(user, monkeypatch):
    monkeypatch.setattr(
        agenda_module, "_SOON", agenda_module._SOON.replace(f"LIMIT {MOST_ROUTINES}", "LIMIT 1")
    )
    monkeypatch.setattr(tasks, "_LATEST", tasks._LATEST.replace("LIMIT 50", "LIMIT 1"))
    written = {
        f"Mia was born on {day(3):%d %B} 2020": True,
        "Choir practice is every Tuesday at 7pm": False,
        "Pilates class is every Friday at 6pm": True,
        "I need to renew my passport": False,
        "I need to fix the gate": True,
    }
    for number, text in enumerate(written):
        category = "task" if "need" in text else "reference"
        await user.capture(text, category=category, captured_at=f"{day(30 * number - 900)}T10:00Z")
    await user.settled()
    async with user.mcp() as client:
        context = (await client.call_tool("get_context", {})).content[0].text
    listed = context.partition("Coming up:")[2].partition("On their mind:")[0]
    assert {text: text in listed for text in written} == written


async def test_a_question_about_a_day_finds_what_recurs_on_it(user, monkeypatch):
    bounded = times_module._MATCHING.replace(f"LIMIT {MOST_ROUTINES}", "LIMIT 1")
    monkeypatch.setattr(times_module, "_MATCHING", bounded)
    birthday = await user.capture("Mia was born on 1 January 1921", captured_at="2019-05-01T10:00Z")
    choir = await user.capture("Choir practice is every Tuesday at 7pm", captured_at="2019-05-01T10:00Z")
    # Neither what is trashed nor what has ended counts towards the bound.
    trashed = await user.capture("Class is every Tuesday at 9am", captured_at="2020-05-01T10:00Z")
    await user.capture("Swimming every Tuesday at 8am until 30 June 2020", captured_at="2020-05-01T10:00Z")
    await user.settled()
    await user.call("DELETE", f"/api/thoughts/{trashed['id']}")
    async with user.tenant.transaction() as db:
        for asked, found in (("1 January 2025", birthday), ("31 December 2024", choir)):
            times = await read_times(
                db, user.tenant, f"What is on {asked}?", datetime(2025, 1, 9, tzinfo=UTC)
            )
            assert list(map(str, times.with_events)) == [found["id"]]


async def test_an_old_routine_is_not_lost_behind_dozens_of_newer_ones(user):
    choir = await user.capture("choir every tuesday 7pm", captured_at="2019-05-01T10:00Z")
    classes = [
        {"text": f"Class {number} is every Friday at 9am", "captured_at": "2020-05-01T10:00Z"}
        for number in range(40)
    ]
    await user.call("POST", "/api/thoughts/batch", {"thoughts": classes})
    await user.settled()
    monday = "2024-12-30T10:00Z"
    assert (await user.recall("what do I have tomorrow", as_of=monday))[0]["id"] == choir["id"]
    async with user.mcp() as client:
        context = (await client.call_tool("get_context", {"as_of": monday})).content[0].text
    assert "Coming up:\n- Tue 2024-12-31 19:00: choir" in context


async def test_finished_tasks_add_no_work_to_the_agenda_or_the_open_tasks(user):
    async def work():
        """The successions that the agenda reads, and the tasks that are looked at."""
        await user.settled()
        links = """
            SELECT sum(pg_stat_get_xact_tuples_returned(indexrelid)) FROM pg_index
            WHERE indrelid = 'succession'::regclass
        """
        looks = "SELECT pg_stat_get_xact_numscans('thought_use_pkey'::regclass)"
        async with user.tenant.transaction() as db:
            before = await db.value(links), await db.value(looks)
            assert len(await load_agenda(db, user.tenant, datetime.now(UTC), 50)) == 1
            read = await db.value(links) - before[0]
            assert len(await tasks.unfiled_tasks(db, user.tenant, task["space_id"])) == 1
            return read, await db.value(looks) - before[1]

    task = await user.capture("Order wood by 5 March 2099", category="task")
    alone = await work()
    report = await user.capture("All quiet")
    done = [(await user.capture(f"Errand {number}", category="task"))["id"] for number in range(6)]
    await user.settled()
    for each in done[:3]:
        await user.call("PATCH", f"/api/thoughts/{each}", {"status": "completed"})
    async with user.tenant.transaction() as db:
        await db.run("DELETE FROM succession")
        await db.run(
            """
            INSERT INTO succession
                (space_id, earlier_id, later_id, earlier_version, later_version, kind, chance, holds, source)
            SELECT space_id, id, :report, 1, 1, 'finishes', 1, true, 'user' FROM thought WHERE id = ANY(:ids)
            """,
            report=report["id"],
            ids=done[3:],
        )
    assert await work() == alone
