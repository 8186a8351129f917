import asyncio
import json
import os

import pytest

from tests.cli.bridge.commands import run_command
from tests.features.transfer.importing import finished, imported, thoughts, undone, upload
from tests.features.transfer.samples import MAY_2023, chatgpt_chat, chatgpt_message, zipped
from tests.users import until
from thoughtkeep.core.errors import DatabaseUnavailable
from thoughtkeep.features.transfer import run
from thoughtkeep.features.transfer import upload as chunks

CHATS = [
    chatgpt_chat(
        chatgpt_message("user", "I need to renew my passport before Lisbon"),
        chatgpt_message("assistant", "Book an appointment"),
    )
]


def lines(count):
    return "\n".join(json.dumps({"text": f"Line {number}"}) for number in range(count))


async def test_a_chat_from_2023_imported_twice_is_one_copy_in_a_layer_and_no_task(user, other_user, admin_db):
    own = await user.capture("I need to renew my passport before Lisbon")
    first, again = [await imported(user, zipped({"conversations.json": CHATS})) for _ in range(2)]
    await user.settled()

    assert (first["state"], first["format"], first["imported"], first["errors"]) == ("done", "chatgpt", 1, [])
    assert (again["state"], again["imported"], again["skipped"]) == ("done", 0, 2)
    mine, chat = await user.recall("passport")
    assert (mine["id"], chat["layer"], chat["captured_at"][:10]) == (own["id"], "chats", "2023-05-24")
    assert (mine["category"], chat["category"], chat["thread"]) == ("task", "observation", "Trip")
    assert (await user.call("GET", f"/api/imports/{first['id']}"))["searchable"] == 1
    assert await admin_db.fetchval("SELECT count(*) FROM import_chunk WHERE user_id = $1", user.id) == 0
    assert (await other_user.client.get(f"/api/imports/{first['id']}")).status_code == 404


async def test_an_old_appointment_stays_in_the_past(user):
    await imported(user, "text,date\nRemind me to see the dentist tomorrow at 9:00,2023-05-24")
    await user.settled()
    events = (await user.call("GET", "/api/events"))["items"]
    assert {event["start"][:16] for event in events} == {"2023-05-25T09:00"}


async def test_a_changed_note_keeps_the_tags_that_were_given_here(user):
    await imported(user, "Dig #garden", "Plan.md")
    await user.call("PATCH", f"/api/thoughts/{(await thoughts(user))[0]['id']}", {"tags": ["urgent"]})
    await imported(user, "Dig, then sow #spring", "Plan.md")
    assert (await thoughts(user))[0]["tags"] == ["urgent", "spring"]


async def test_two_texts_under_one_id_do_not_take_turns(user):
    dump = [{"id": "1", "memory": "Likes tea"}, {"id": "1", "memory": "Likes jam"}]
    reports = [await imported(user, dump) for _ in range(2)]
    assert [(each["imported"], each["updated"], each["errors"]) for each in reports] == [
        (2, 0, []),
        (0, 0, []),
    ]


async def test_undo_takes_away_a_space_that_it_made_unless_that_is_in_use(user):
    done = await imported(user, "text,space\nTea,kitchen\nOak,shed")
    await user.capture("Glue", space="shed")
    await undone(user, done)
    assert [space["name"] for space in (await user.call("GET", "/api/spaces"))["items"]] == ["shed"]


async def test_a_preview_stores_nothing(user):
    preview = await imported(user, CHATS, dry_run="true", assistant_replies="true")
    assert (preview["imported"], preview["preview"][1]["text"]) == (2, "Book an appointment")
    assert await thoughts(user) == []


async def test_a_changed_note_becomes_a_version_and_an_edit_made_here_is_kept(user):
    await imported(user, zipped({"Plan.md": "Dig", "List.md": "Eggs"}))
    notes = {note["title"]: note["id"] for note in await thoughts(user, form="note")}
    await user.call("PATCH", f"/api/thoughts/{notes['List']}", {"text": "Eggs and tea"})

    changed, again = [
        await imported(user, zipped({"Plan.md": "Dig, then sow", "List.md": "Eggs"})) for _ in range(2)
    ]

    assert (changed["imported"], changed["updated"], again["updated"]) == (0, 1, 0)
    assert {(note["text"], note["version"]) for note in await thoughts(user)} == {
        ("Dig, then sow", 2),
        ("Eggs and tea", 2),
    }
    await undone(user, changed)
    assert {note["text"] for note in await thoughts(user)} == {"Dig, then sow", "Eggs and tea"}
    await undone(user, again)
    assert {note["text"] for note in await thoughts(user)} == {"Dig", "Eggs and tea"}


async def test_undo_takes_back_all_but_an_edit_and_the_file_can_come_again(user):
    done = await imported(user, lines(3))
    await user.call("PATCH", f"/api/thoughts/{(await thoughts(user))[0]['id']}", {"text": "My own words"})
    assert (await undone(user, done))["state"] == "undone"
    assert [(each["text"], bool(each["trashed_at"])) for each in await thoughts(user, view="all")] == [
        ("My own words", True)
    ]
    assert (await imported(user, lines(3)))["imported"] == 3


async def test_what_was_purged_is_not_imported_again(user):
    await imported(user, lines(1))
    await user.call("DELETE", f"/api/thoughts/{(await thoughts(user))[0]['id']}", purge=True)
    assert (await imported(user, lines(1)))["skipped"] == 1
    assert await thoughts(user, view="all") == []


async def test_secrets_are_masked_long_text_is_split_and_a_bad_record_stops_nothing(
    user, settings, monkeypatch
):
    monkeypatch.setattr(settings, "max_text_length", 100)
    rows = [
        {"text": "The key is AKIA" + "IOSFODNN7EXAMPLE, for the bucket", "category": "Cloud"},
        {"text": "Bad date", "date": "soon"},
        {"text": "word " * 50},
        {"text": "Half \ud83d and a NUL \0"},
    ]
    done = await imported(user, "\n".join(map(json.dumps, rows)), "mine.jsonl")
    masked, *pieces, odd = reversed(await thoughts(user))
    assert (masked["text"], masked["redacted"], masked["tags"]) == (
        "The key is [redacted], for the bucket",
        True,
        ["cloud"],
    )
    assert [piece["text"].count("word") for piece in pieces] == [20, 20, 10]
    assert odd["text"] == "Half \ufffd and a NUL \0"
    assert [(error["file"], error["place"]) for error in done["errors"]] == [("mine.jsonl", "line 2")]


@pytest.mark.parametrize(
    "content",
    [b"", b"[]", b'{"colour": 1}', zipped({}), zipped({"a.png": b"x"}), zipped({"../a.md": "x"})],
    ids=["empty", "no-records", "unknown", "empty-zip", "only-media", "escaping"],
)
async def test_an_unknown_file_is_never_an_empty_success(user, content):
    done = await imported(user, content, "mine.json")
    assert (done["state"], done["errors"][0]["file"]) == ("failed", "mine.json")


async def test_a_bad_upload_is_refused_and_leaves_nothing(user, settings, monkeypatch, admin_db):
    monkeypatch.setattr(settings, "max_import_bytes", 1_000)
    file = {"file": ("a.txt", b"words")}
    limited = await user.with_key(scopes=["write:all"], spaces=["personal"])
    replies = [
        await user.client.post("/api/imports", files={"file": ("a.txt", b"a" * 1_001)}),
        await user.client.post("/api/imports", json={"file": "a"}),
        await user.client.post("/api/imports", files={"other": ("a.txt", b"a")}),
        await user.client.post("/api/imports", files=file, data={"date_order": "sideways"}),
        await user.client.post("/api/imports", files=file, data={"space": "pack:demo"}),
        await limited.client.post("/api/imports", files=file),
    ]
    assert [reply.status_code for reply in replies] == [413, 422, 422, 422, 422, 403]
    assert await admin_db.fetchval("SELECT count(*) FROM import WHERE user_id = $1", user.id) == 0
    assert (await user.client.post("/api/imports", files={"file": ("a.txt", b"a" * 1_000)})).is_success


async def test_an_interrupted_import_goes_on_where_it_was_and_its_upload_is_sealed(
    user, monkeypatch, admin_db
):
    store_batch, waiting = run.store_batch, []

    async def interrupted(db, tenant, import_id, batch, report):
        stored = await store_batch(db, tenant, import_id, batch, report)
        if report.imported == 20 and not waiting:
            waiting.extend(await db.column("SELECT data FROM import_chunk"))
            raise DatabaseUnavailable("down")
        return stored

    monkeypatch.setattr(run, "BATCH_RECORDS", 10)
    monkeypatch.setattr(run, "store_batch", interrupted)
    done = await imported(user, lines(25))
    assert (done["imported"], done["skipped"], len(await thoughts(user))) == (25, 0, 25)
    assert waiting
    assert b"Line" not in waiting[0]


async def test_imports_of_several_users_take_turns(new_user, monkeypatch):
    monkeypatch.setattr(run, "BATCH_RECORDS", 2)
    monkeypatch.setattr(run, "TURN_SECONDS", 0)
    monkeypatch.setattr(run, "TURN_PER_RESUME", 0)
    *busy, late = [await new_user() for _ in range(3)]
    long_ones = [await upload(each, lines(80)) for each in busy]
    short = await imported(late, lines(1))
    ends = await asyncio.gather(*map(finished, busy, long_ones))
    assert [end["imported"] for end in ends] == [80, 80]
    assert short["finished_at"] < min(end["finished_at"] for end in ends)


async def test_no_llm_is_used_until_the_estimate_is_accepted(user, llm):
    await llm.serve(user, "enrich")
    llm.always(lambda request: {})
    done = await imported(user, lines(2))
    await user.settled()
    assert (done["llm_estimate"]["calls"], llm.requests) == (2, [])
    assert (await user.call("POST", f"/api/imports/{done['id']}/enrich"))["llm_accepted"]
    await until(lambda: llm.requests)


async def test_the_commands_import_a_folder_and_export_it(user, other_user, tmp_path):
    (tmp_path / "Vault/.obsidian").mkdir(parents=True)
    (tmp_path / "Vault/Plan.md").write_text("Dig #garden")
    (tmp_path / "Vault/linked.md").symlink_to(tmp_path / "Vault/Plan.md")
    out, _ = await run_command(user, tmp_path, "import", "Vault")
    await run_command(user, tmp_path, "export", "all.zip")
    assert out.startswith("Imported 1 from Vault.zip (markdown)")
    assert (await imported(other_user, (tmp_path / "all.zip").read_bytes()))["imported"] == 1


async def test_the_command_keeps_a_single_notes_date_and_reads_a_hidden_folder_by_name(user, tmp_path):
    (tmp_path / ".notes").mkdir()
    for name in ("Plan.md", ".notes/List.md"):
        (tmp_path / name).write_text("Dig")
        os.utime(tmp_path / name, (MAY_2023, MAY_2023))
        await run_command(user, tmp_path, "import", name.partition("/")[0], TZ="UTC")
    assert {(note["title"], note["captured_at"][:10]) for note in await thoughts(user)} == {
        ("Plan", "2023-05-24"),
        ("List", "2023-05-24"),
    }


async def test_an_upload_that_lost_a_chunk_to_a_crash_of_postgres_is_not_acknowledged(user, monkeypatch):
    save = chunks._save_chunk

    async def forget_the_first(tenant, import_id, number, data):
        if number:
            await save(tenant, import_id, number, data)

    monkeypatch.setattr(chunks, "_save_chunk", forget_the_first)
    reply = await user.client.post("/api/imports", files={"file": ("a.txt", b"x" * (chunks.CHUNK_BYTES + 1))})
    assert (reply.status_code, (await user.call("GET", "/api/imports"))["items"]) == (503, [])
