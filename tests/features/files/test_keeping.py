"""A file is kept whole, within the limits, and given back harmless."""

import random

import pytest

from tests.features.files.samples import keep, pdf_of, send, silence
from thoughtkeep.features.coding import context
from thoughtkeep.features.files.chunks import CHUNK_BYTES
from thoughtkeep.features.files.media_types import DOCX, UNKNOWN, sniff

NOISE = b"\0" + random.Random(1).randbytes(2 * CHUNK_BYTES + 99)


async def stored(user):
    async with user.tenant.transaction() as db:
        counts = (f"(SELECT count(*) FROM {table})" for table in ("file", "file_chunk", "section"))
        return tuple(await db.one(f"SELECT {', '.join(counts)}"))


async def test_any_file_comes_back_as_it_was_sent_and_is_found_by_name_and_caption(user):
    fields = {"text": "Firmware\r\nfor the heat pump", "tags": ["a", "b"], "captured_at": "2026-03-01"}
    thought = await keep(user, "C:\\fakepath\\vaillant_größe.bin", NOISE, **fields)
    assert (thought["form"], thought["text"], thought["tags"]) == (
        "file",
        "Firmware\nfor the heat pump",
        ["a", "b"],
    )
    assert (thought["file"]["name"], thought["file"]["state"]) == ("vaillant_größe.bin", "kept")
    assert (await user.status())["pending"] == 0
    for query in ("vaillant", "heat pump"):
        assert (await user.recall(query))[0]["id"] == thought["id"]

    url = f"/api/thoughts/{thought['id']}/file"
    assert (await user.client.get(url)).content == NOISE
    for asked, start, stop in [
        (f"{CHUNK_BYTES - 5}-{CHUNK_BYTES + 4}", CHUNK_BYTES - 5, CHUNK_BYTES + 5),
        ("-7", len(NOISE) - 7, len(NOISE)),
        (f"{2 * CHUNK_BYTES}-", 2 * CHUNK_BYTES, len(NOISE)),
    ]:
        reply = await user.client.get(url, headers={"Range": f"bytes={asked}"})
        assert (reply.status_code, reply.content) == (206, NOISE[start:stop])
        assert reply.headers["content-range"] == f"bytes {start}-{stop - 1}/{len(NOISE)}"
    assert (await user.client.get(url, headers={"Range": f"bytes={len(NOISE)}-"})).status_code == 416


async def test_a_repeated_client_id_gives_the_same_thought_unless_the_bytes_differ(user):
    first, again, other = [
        await send(user, "a.bin", data, client_id="one") for data in (b"\0a", b"\0a", b"\0b")
    ]
    assert [each.status_code for each in (first, again, other)] == [201, 200, 409]
    assert again.json()["id"] == first.json()["id"]
    assert await stored(user) == (1, 1, 0)
    await user.call("DELETE", f"/api/thoughts/{first.json()['id']}", purge=True)
    assert (await send(user, "a.bin", b"\0a", client_id="one")).status_code == 410
    assert await stored(user) == (0, 0, 0)


async def test_what_is_refused_names_the_cause_and_leaves_nothing(user, settings, monkeypatch):
    monkeypatch.setattr(settings, "max_file_bytes", CHUNK_BYTES + 10)
    monkeypatch.setattr(settings, "max_account_file_bytes", CHUNK_BYTES + 20)
    assert (await send(user, "first.bin", NOISE[:15])).status_code == 201
    for data, fields, code in [
        (NOISE, {}, "file_too_large"),
        (NOISE[: CHUNK_BYTES + 11], {}, "file_too_large"),
        (NOISE[: CHUNK_BYTES + 10], {}, "file_quota_reached"),
        (b"", {}, "empty_file"),
        (b"x", {"captured_at": "soon"}, "invalid"),
        (b"x", {"caption": "misspelt"}, "invalid"),
    ]:
        assert (await send(user, "a.bin", data, **fields)).json()["code"] == code
    assert await stored(user) == (1, 1, 0)


@pytest.mark.parametrize("name", ["page.html", "drawing.svg", "photo.png", 'a"; b.txt'])
async def test_a_served_file_cannot_run_as_a_page(user, name):
    sent = await send(user, name, b"<svg xmlns='http://www.w3.org/2000/svg'><script>alert(1)</script></svg>")
    headers = (await user.client.get(f"/api/thoughts/{sent.json()['id']}/file")).headers
    assert headers["content-type"].partition(";")[0] in (UNKNOWN, "image/png", "text/plain")
    assert headers["x-content-type-options"] == "nosniff"
    assert "sandbox" in headers["content-security-policy"]
    assert headers["content-disposition"].count('"') == 2


async def test_a_file_is_only_for_keys_that_reach_its_thought_and_goes_with_a_purge(user, other_user):
    thought = await keep(user, "lease.pdf", pdf_of("The rent is due monthly"), space="home")
    await user.capture("This makes the space.", space="work")
    limited = await user.with_key(name="work", scopes=["read:all", "write:all"], spaces=["work"])
    observer = await user.with_key(name="observer", scopes=["write:observations"])
    url = f"/api/thoughts/{thought['id']}"
    await user.call("DELETE", url)
    assert thought["id"] not in [each["id"] for each in await user.recall("rent", space="home")]
    for part in ("file", "thumbnail", "contents"):
        replies = [await caller.client.get(f"{url}/{part}") for caller in (user, limited, other_user)]
        assert [each.status_code for each in replies] == [200, 404, 404]
    assert (await limited.client.post(f"{url}/read")).status_code == 404
    assert not (await send(limited, "a.txt", b"words", space="home")).is_success
    assert (await send(observer, "a.txt", b"words")).status_code == 403
    await user.call("DELETE", url, purge=True)
    assert await stored(user) == (0, 0, 0)


@pytest.mark.parametrize(
    ("head", "name", "media_type"),
    [
        (pdf_of("x"), "scan", "application/pdf"),
        (silence(1), "note.mp3", "audio/wav"),
        (b"\0\0\0\x18ftypheic", "IMG.JPG", "image/heic"),
        (b"\0\0\0\x18ftypM4A ", "memo", "audio/mp4"),
        (b"PK\x03\x04", "Letter.DOCX", DOCX),
        ("Größe".encode("utf-16"), "list", "text/plain"),
        (b"\xef\xbb\xbf<!DOCTYPE html>", "saved", "text/html"),
        (b"Subject: Hi\n\nThere", "mail.eml", "message/rfc822"),
        (b"From here on, we walk\nand rest", "plan", "text/plain"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_bytes_say_what_a_file_is(head, name, media_type):
    assert sniff(head, name) == media_type


async def test_what_a_crash_left_of_an_upload_goes_after_a_day(user, admin_db):
    await keep(user, "whole.bin", NOISE[:15])
    async with user.tenant.transaction() as db:
        await db.run("INSERT INTO file (id) VALUES (gen_random_uuid())")
        await db.run("UPDATE file SET created_at = now() - interval '25 hours'")
        await db.run("INSERT INTO file (id) VALUES (gen_random_uuid())")  # This one is still arriving.
    tidy = await admin_db.fetchval("SELECT command FROM cron.job WHERE jobname = 'thoughtkeep-file-tidy'")
    await admin_db.execute(tidy)
    assert await stored(user) == (2, 1, 0)


async def test_the_context_has_a_caption_and_no_bare_name(user, monkeypatch):
    monkeypatch.setattr(context, "_LATELY", context._LATELY.replace(f"LIMIT {context.LATELY}", "LIMIT 2"))
    await user.capture("idea: app for plant watering")
    await keep(user, "pump.bin", b"\0one", text="Firmware for the heat pump")
    await keep(user, "IMG_0042.bin", b"\0two")
    await keep(user, "scan_0043.txt", b"Tenancy agreement for 14 Elm Road")
    await user.settled()
    async with user.mcp() as client:
        text = (await client.call_tool("get_context", {})).content[0].text
    assert {line for line in text.splitlines() if line.startswith("- ")} == {
        "- Firmware for the heat pump",
        "- idea: app for plant watering",
    }
