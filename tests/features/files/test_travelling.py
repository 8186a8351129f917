"""A file goes through every door, out in an export and back in."""

import io
import zipfile

from tests.cli.bridge.commands import run_command
from tests.features.chat.test_chat import ask
from tests.features.files.samples import keep, pdf_of, silence
from tests.features.transfer.importing import imported, thoughts, undone
from tests.scripted_llm import Say
from thoughtkeep.features.files import reading
from thoughtkeep.features.transfer.folder import pack

MANUAL = pdf_of("Safety first, and unplug the machine", "Descale the espresso machine with citric acid")
QUESTION = "How do I descale the espresso machine?"


async def test_an_export_brings_files_back_once_and_an_undo_takes_them(user, other_user):
    await keep(user, "manual.pdf", MANUAL, tags="kitchen")
    trashed = await keep(user, ".profile", b"\0binary")
    await user.call("DELETE", f"/api/thoughts/{trashed['id']}")
    export = (await user.client.get("/api/export")).content

    assert (await imported(other_user, export, dry_run="true"))["errors"] == []
    done = await imported(other_user, export)
    assert (done["imported"], done["errors"]) == (2, [])
    await other_user.settled()
    (hit,) = await other_user.recall(QUESTION)
    assert (hit["form"], hit["tags"], hit["place"]["page"]) == ("file", ["kitchen"], 2)
    (binned,) = await thoughts(other_user, view="trash")
    for thought, data in [(hit, MANUAL), (binned, b"\0binary")]:
        assert (await other_user.client.get(f"/api/thoughts/{thought['id']}/file")).content == data
    assert (await imported(user, export))["imported"] == 0

    await undone(other_user, done)
    async with other_user.tenant.transaction() as db:
        assert await db.value("SELECT count(*) FROM file") == 0


async def test_an_unpacked_export_brings_its_pictures_and_sound(user, other_user, tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "has_reader", lambda _: False)
    files = {"label.jpg": b"\xff\xd8\xff\xe0", "voice.wav": silence(1)}
    for name, data in files.items():
        await keep(user, name, data)
    zipfile.ZipFile(io.BytesIO((await user.client.get("/api/export")).content)).extractall(tmp_path / "out")
    pack(tmp_path / "out", packed := io.BytesIO())
    assert (await imported(other_user, packed.getvalue()))["errors"] == []
    await other_user.settled()
    assert files == {
        each["text"]: (await other_user.client.get(f"/api/thoughts/{each['id']}/file")).content
        for each in await thoughts(other_user)
    }


async def test_a_file_that_an_export_lacks_or_that_does_not_fit_is_named(
    user, other_user, settings, monkeypatch
):
    lost, altered, _, _ = [await keep(user, f"{name}.bin", b"\0" + name.encode()) for name in "abcd"]
    packed = io.BytesIO()
    export = zipfile.ZipFile(io.BytesIO((await user.client.get("/api/export")).content))
    with zipfile.ZipFile(packed, "w") as copy:
        for name in export.namelist():
            if lost["id"] not in name:
                copy.writestr(name, b"x" if altered["id"] in name else export.read(name))
    monkeypatch.setattr(settings, "max_account_file_bytes", 4)
    done = await imported(other_user, packed.getvalue())
    assert [each["text"] for each in await thoughts(other_user)] == ["c.bin"]
    for cause in ("is missing", "is damaged", "over the limit"):
        assert cause in str(done["errors"])


async def test_tools_and_chat_cite_the_page(user, llm):
    thought = await keep(user, "manual.pdf", MANUAL)
    address = f"/thoughts/{thought['id']}?section=2#read"
    async with user.mcp() as client:
        retrieved = await client.call_tool("retrieve_thoughts", {"query": QUESTION})
        found = await client.call_tool("search", {"query": QUESTION})
        fetched = await client.call_tool("fetch", {"id": thought["id"]})
    hit, citation = (each.structured_content["results"][0] for each in (retrieved, found))
    assert hit["file"] == citation["title"] == "manual.pdf, page 2"
    assert hit["url"].endswith(address) and citation["url"] == hit["url"]
    assert "[page 2]\nDescale" in fetched.structured_content["text"]

    await llm.serve(user, "chat")
    llm.script(Say("With citric acid [1]."))
    (source,) = (await ask(user, QUESTION))["answer"]["sources"]
    assert (source["file"], source["place"]["page"]) == ("manual.pdf", 2)
    assert "manual.pdf, page 2" in str(llm.requests[-1])


async def test_a_terminal_keeps_a_file(user, tmp_path):
    (tmp_path / "manual.pdf").write_bytes(MANUAL)
    await run_command(user, tmp_path, "remember", "--file", "manual.pdf", "--tag", "a, b", "The", "manual")
    await user.settled()
    (thought,) = await thoughts(user)
    assert (thought["text"], thought["tags"], thought["file"]["pages"]) == ("The manual", ["a, b"], 2)
    assert "manual.pdf, page 2" in (await run_command(user, tmp_path, "recall", "descale"))[0]
