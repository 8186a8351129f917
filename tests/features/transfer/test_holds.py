"""What a record is known by, who holds a thought, and what an undo reverts."""

import asyncio

import pytest

from tests.features.files.samples import pdf_of
from tests.features.transfer.importing import imported, thoughts, undone, upload
from tests.features.transfer.samples import chatgpt_chat, chatgpt_message, enex, enex_note, zipped
from tests.features.transfer.test_export import exported
from tests.users import until
from thoughtkeep.core.tenant import load_tenant
from thoughtkeep.features.transfer import run
from thoughtkeep.features.transfer.readers import notion, textbundle

GARLIC = "Plant garlic in October"


async def texts(user, **filters):
    return sorted(each["text"] for each in await thoughts(user, **filters))


@pytest.mark.parametrize("options", [{}, {"space": "work"}])
async def test_another_file_of_one_name_is_another_note_and_each_follows_its_own(user, options):
    await imported(user, GARLIC, "ideas.md")
    await imported(user, "Pitch: a ferry timetable app", "ideas.md", **options)
    await imported(user, f"{GARLIC}, by the shed", "ideas.md")
    await imported(user, "Pitch: a ferry timetable app for Android", "ideas.md", **options)
    older = await imported(user, GARLIC, "ideas.md")
    assert await texts(user) == ["Pitch: a ferry timetable app for Android", f"{GARLIC}, by the shed"]
    assert (older["imported"], older["updated"]) == (0, 0)


async def test_a_file_overwrites_neither_another_space_nor_an_edit_made_here(user):
    await imported(user, GARLIC, "ideas.md")
    await imported(user, f"{GARLIC} at work", "ideas.md", space="work")
    (note,) = await thoughts(user, space="personal")
    await user.call("PATCH", f"/api/thoughts/{note['id']}", {"text": f"{GARLIC}, I think"})
    await imported(user, f"{GARLIC} or so", "ideas.md")
    assert await texts(user) == [f"{GARLIC} at work", f"{GARLIC} or so", f"{GARLIC}, I think"]


async def test_a_purged_note_stays_away_and_keeps_no_other_file_out(user):
    await imported(user, GARLIC, "ideas.md")
    await imported(user, f"{GARLIC} or so", "ideas.md")
    await user.call("DELETE", f"/api/thoughts/{(await thoughts(user))[0]['id']}", purge=True)
    for text in (GARLIC, f"{GARLIC} or so", "A ferry app"):
        await imported(user, text, "ideas.md")
    assert await texts(user, view="all") == ["A ferry app"]


async def test_what_another_import_holds_stays_until_that_is_undone_too(user):
    messages = [chatgpt_message("user", text) for text in ("one", "two")]
    first, later = [await imported(user, [chatgpt_chat(*messages[:count])]) for count in (1, 2)]
    await undone(user, first)
    assert await texts(user) == ["one", "two"]
    await undone(user, later)
    assert await texts(user, view="all") == []
    assert "chats" not in [space["name"] for space in (await user.call("GET", "/api/spaces"))["items"]]


async def test_undo_takes_back_only_the_tags_that_the_import_added(user):
    await imported(user, f"---\ntags: [garden]\n---\n{GARLIC}", "a.md")
    await user.call("PATCH", f"/api/thoughts/{(await thoughts(user))[0]['id']}", {"tags": ["garden", "mine"]})
    second = await imported(user, f"---\ntags: [garden, mine, autumn]\n---\n{GARLIC}", "a.md")
    assert (second["updated"], (await thoughts(user))[0]["tags"]) == (1, ["garden", "mine", "autumn"])
    await undone(user, second)
    assert (await thoughts(user))[0]["tags"] == ["garden", "mine"]


async def test_a_date_in_doubt_stays_in_the_text_and_a_second_import_corrects_it(user):
    text = f"---\ncreated: 03/04/2020\ndate: 2021-01-01\n---\n{GARLIC}"
    await imported(user, text, "a.md")
    (guessed,) = await thoughts(user)
    second = await imported(user, text, "a.md", date_order="day-first")
    (note,) = await thoughts(user)
    assert (note["raw_text"], note["text"], note["captured_at"][:10]) == (text, text, "2020-04-03")
    await undone(user, second)
    assert (await thoughts(user))[0]["captured_at"] == guessed["captured_at"]


async def test_identical_rows_are_two_and_the_preview_agrees(user, monkeypatch):
    monkeypatch.setattr(run, "BATCH_RECORDS", 1)
    table = "text\nTea\nTea\n"
    reports = [await imported(user, table, "a.csv", dry_run=dry) for dry in ("true", "false") * 2]
    assert [each["imported"] for each in reports] == [2, 2, 0, 0]


async def test_tomorrow_in_a_record_with_no_date_names_no_day(user):
    await imported(user, "text\nDentist tomorrow at 9:00\nFlight on 3 May 2041", "a.csv")
    await user.settled()
    assert {event["start"][:10] for event in (await user.call("GET", "/api/events"))["items"]} == {
        "2041-05-03"
    }


async def test_a_round_trip_brings_only_what_changed_on_the_way(user, other_user):
    for text in ("Tea", "Tea", "Jam"):
        await user.capture(text)
    await imported(other_user, await exported(user))
    back = await exported(other_user)
    reports = [await imported(user, back, dry_run=dry) for dry in ("true", "false")]
    assert [(each["imported"], each["updated"], each["errors"]) for each in reports] == [(0, 0, [])] * 2

    await other_user.call("PATCH", f"/api/thoughts/{(await thoughts(other_user))[0]['id']}", {"text": "Ham"})
    edited = await imported(user, await exported(other_user))
    assert await texts(user) == ["Ham", "Tea", "Tea"]
    for each in (edited, reports[1]):
        await undone(user, each)
    assert await texts(user) == ["Jam", "Tea", "Tea"]


async def test_two_accounts_may_have_used_one_client_id(user, other_user):
    await user.capture("Tea", client_id="1")
    await other_user.capture("Jam", client_id="1")
    export = await exported(user)
    assert [(await imported(other_user, export))["imported"] for _ in range(2)] == [1, 0]


async def test_a_project_joins_one_of_its_name_and_an_undo_parts_them(user, other_user):
    theirs = await user.call("POST", "/api/projects", {"label": "Garden", "target_date": "2040-01-01"})
    ours = await other_user.call("POST", "/api/projects", {"label": "garden"})
    task = await user.capture("Buy seeds", category="task")
    async with user.mcp() as client:
        await client.call_tool(
            "order_task_in_project", {"project_entity_id": theirs["id"], "thought_id": task["id"]}
        )
    for who, project, label, day in (
        (user, theirs, "Dug", "2039-01-01"),
        (user, theirs, "Sown", "2039-02-01"),
        (other_user, ours, "Sown", "2039-03-01"),
    ):
        await who.call(
            "POST", f"/api/projects/{project['id']}/milestones", {"label": label, "target_date": day}
        )

    async def state():
        project = await other_user.call("GET", f"/api/projects/{ours['id']}")
        milestones = [each["label"] for each in project["milestones"]]
        return project["label"], project["target_date"], milestones, len(project["tasks"])

    done = await imported(other_user, await exported(user))
    assert await state() == ("garden", "2040-01-01", ["Sown", "Dug"], 1)
    assert "Sown is due on 2039-02-01" in done["errors"][0]["cause"]
    await undone(other_user, done)
    assert await state() == ("garden", None, ["Sown"], 0)


async def test_an_account_is_deleted_during_its_import(new_user, monkeypatch):
    monkeypatch.setattr(run, "BATCH_RECORDS", 20)

    async def leave(user):
        await upload(user, "\n\n".join(f"Line {number}" for number in range(1_000)), "a.txt")
        await until(lambda: thoughts(user))
        await user.call("DELETE", "/api/account", confirm=user.tenant.email)
        return (await user.client.get("/api/status")).status_code

    assert await asyncio.gather(*[leave(await new_user()) for _ in range(3)]) == [401] * 3


async def test_another_date_order_corrects_a_tables_rows(user):
    async def days():
        return sorted(each["captured_at"][:10] for each in await thoughts(user))

    table = "text,date\nRun,01/02/2024\nRun,01/03/2024\n"
    await imported(user, table, "a.csv", date_order="month-first")
    second = await imported(user, table, "a.csv", date_order="day-first")
    assert (second["imported"], second["updated"], await days()) == (0, 2, ["2024-02-01", "2024-03-01"])
    third = await imported(user, "text,date\nRun,2024-02-01\nRun,2024-01-02\n", "b.csv")
    assert await days() == ["2024-01-02", "2024-02-01", "2024-03-01"]
    for each in (third, second):
        await undone(user, each)
    assert await days() == ["2024-01-02", "2024-01-03"]


async def test_a_row_gains_columns_and_is_not_overwritten_by_another(user):
    for table in ("text\nGood", "text,Book\nGood,Dune", "text,Film\nGood,Alien", "text,Book\nGood,Dune"):
        await imported(user, table, "a.csv")
    assert await texts(user) == ["Good\nBook: Dune", "Good\nFilm: Alien"]


async def test_attachments_come_once_and_go_with_an_undo(user):
    scan = pdf_of("The boiler's manual")
    export = zipped(
        {"a.enex": enex(enex_note("Boiler", "Serviced", manual=scan)), "b.md": "![[c.txt]]", "c.txt": "Tea"}
    )
    first = await imported(user, export)
    await user.settled()
    second = await imported(user, export)
    assert [(each["imported"], each["errors"]) for each in (first, second)] == [(4, []), (0, [])]
    kept = {each["text"]: each["id"] for each in await thoughts(user, form="file")}
    assert (await user.client.get(f"/api/thoughts/{kept['manual.pdf']}/file")).content == scan
    for each in (first, second):
        await undone(user, each)
    assert await texts(user, view="all") == []


async def test_a_tag_finds_the_tags_nested_in_it(user):
    for tag in ("Work", "work/hiring", "work/hiring/2024", "workshop", "home/work"):
        await user.capture(f"Meeting on {tag}", tags=[tag])
    nested = ["Meeting on work/hiring", "Meeting on work/hiring/2024"]
    assert await texts(user, tag="work") == ["Meeting on Work", *nested]
    found = await user.call("POST", "/api/recall", {"query": "meeting", "tags": ["WORK", "work/hiring"]})
    assert sorted(each["text"] for each in found["results"]) == nested


async def test_a_deleted_entity_does_not_come_back_with_an_export(user, other_user):
    async def entities(who):
        await who.settled()
        return {each["label"]: each["id"] for each in (await who.call("GET", "/api/entities"))["items"]}

    text = "Met Priya Raman and Tom Baker for lunch"
    await user.capture(text)
    await user.call("DELETE", f"/api/entities/{(await entities(user))['Tom Baker']}")
    done = await imported(other_user, await exported(user))
    assert (await entities(other_user)).keys() == {"Priya Raman"}
    await undone(other_user, done)
    await other_user.capture(text)
    assert "Tom Baker" in await entities(other_user)


async def test_undo_takes_back_the_title_of_a_revision(user):
    await imported(user, f"---\ntitle: Garden\n---\n{GARLIC}", "a.md")
    second = await imported(user, f"---\ntitle: Shed\n---\n{GARLIC}, by the shed", "a.md")
    assert [each["title"] for each in await thoughts(user)] == ["Shed"]
    await undone(user, second)
    assert [(each["title"], each["text"]) for each in await thoughts(user)] == [("Garden", GARLIC)]


async def test_what_an_import_without_holds_may_share_is_trashed_and_not_erased(user, runtime):
    first, later = [await imported(user, "text\nTea", "a.csv") for _ in range(2)]
    async with (await load_tenant(runtime, user.id)).transaction() as db:  # As 0.1.0 left it.
        await db.run("DELETE FROM import_hold WHERE import_id = :id", id=later["id"])
    await undone(user, first)
    assert await texts(user, view="trash") == ["Tea"]


async def test_what_was_taken_for_plain_markdown_is_found_by_its_own_reader(user, monkeypatch):
    page = "# Trip plan\n\nCreated: May 24, 2023 12:00 PM\nTags: Travel\n\nBy train"
    export = zipped({f"E/Trip plan {'a' * 32}.md": page, "E/Bread.textbundle/text.md": "Flour and salt"})
    with monkeypatch.context() as before:  # As 0.1.0 read them.
        before.setattr(notion, "matches", lambda *_: False)
        before.setattr(textbundle, "matches", lambda *_: False)
        assert (await imported(user, export))["imported"] == 2
    for _ in range(2):
        assert (await imported(user, export))["imported"] == 0
    assert await texts(user) == ["By train", "Flour and salt"]
    assert "Trip plan" in [each["title"] for each in await thoughts(user)]
    namesake = zipped({"E/Bread.textbundle/text.md": "The band played at nine"})
    assert (await imported(user, namesake))["imported"] == 1
