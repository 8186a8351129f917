"""The command runs in a thread of the tests, except where a process of its own is the point."""

import asyncio
import os
import shutil
import sys

import pytest

from tests.cli.bridge.commands import COMMAND, environment
from tests.features.files.samples import pdf_of
from tests.features.transfer.importing import imported, thoughts, undone
from tests.users import until
from thoughtkeep.cli.client import Login, connect
from thoughtkeep.cli.sync.listing import Folder
from thoughtkeep.cli.sync.steps import Sync
from thoughtkeep.core.errors import Problem
from thoughtkeep.features.transfer.folder import pack

BOILER = "The boiler is a Vaillant, and was serviced in March by Kowalski."
GARDEN = "Prune the roses before the frost, and order tulip bulbs."


class Vault:
    def __init__(self, user, root):
        self.user, self.root = user, root

    def write(self, path, content):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(content.encode() if isinstance(content, str) else content)

    def move(self, old, new):
        os.renames(self.root / old, self.root / new)

    def delete(self, path):
        (self.root / path).unlink()

    async def sync(self, **options):
        def run():
            sync = Sync(Folder(self.root), self.root.name, str(self.root), **options)
            with connect(Login(self.user.url, self.user.api_key)) as client:
                return sync.run(client, sync.folder.listing())

        return {name: n for name, n in (await asyncio.to_thread(run)).items() if name != "unchanged"}

    async def kept(self):
        found = await thoughts(self.user)
        by_name = {each["title"] or each["file"]["name"]: each for each in found}
        assert len(by_name) == len(found)
        return by_name

    async def imported(self, tmp_path):
        with (tmp_path / "vault.zip").open("wb") as file:
            pack(self.root, file)
        return await imported(self.user, (tmp_path / "vault.zip").read_bytes(), "vault.zip")


@pytest.fixture
def vault(user, tmp_path):
    vault = Vault(user, tmp_path / "Vault")
    vault.write("Boiler.md", f"---\ntags: [house]\n---\n{BOILER}")
    vault.write("Plans/Garden.md", GARDEN)
    return vault


async def edit(user, thought, **change):
    return await user.call("PATCH", f"/api/thoughts/{thought['id']}", change)


async def test_an_edit_is_a_version_and_the_folder_is_left_as_it_was(vault, user):
    for ignored in (".obsidian/app.json", "Boiler.md~", "Empty.md"):
        vault.write(ignored, "" if ignored == "Empty.md" else "x")
    vault.write("Templates/Day.md", "# {{date}}")
    before = {path: path.stat().st_mtime_ns for path in vault.root.rglob("*")}
    assert await vault.sync(space="vault") == {"added": 2, "skipped": 1}
    assert await vault.sync() == {}
    assert before == {path: path.stat().st_mtime_ns for path in vault.root.rglob("*")}
    first = (await vault.kept())["Boiler"]
    await edit(user, first, tags=["house", "mine"])
    vault.write("Boiler.md", "---\r\ntags: [heating]\r\ncreated: 2020-03-04\r\n---\r\nAll new words.\r\n")
    assert await vault.sync() == {"updated": 1}
    note = (await vault.kept())["Boiler"]
    assert (note["id"], note["text"], note["raw_text"]) == (first["id"], "All new words.", BOILER)
    assert (note["tags"], note["captured_at"][:10], note["space"]) == (
        ["mine", "heating"],
        "2020-03-04",
        "vault",
    )
    vault.write("Boiler.md", BOILER)
    await vault.sync()
    assert (await vault.kept())["Boiler"]["text"] == BOILER


async def test_a_moved_file_keeps_its_note_also_when_it_is_edited_or_its_name_is_taken(vault):
    await vault.sync()
    before = await vault.kept()
    vault.move("Boiler.md", "House/Heating.md")
    vault.write("Boiler.md", "Quotes for a heat pump.")
    vault.move("Plans/Garden.md", "Autumn.md")
    vault.write("Autumn.md", f"{GARDEN} Also rake the leaves.")
    assert await vault.sync() == {"moved": 2, "added": 1, "updated": 1}
    after = await vault.kept()
    assert (after["Heating"]["id"], after["Heating"]["source"]) == (
        before["Boiler"]["id"],
        "Vault/House/Heating.md",
    )
    assert (after["Autumn"]["id"], after["Autumn"]["text"][-7:]) == (before["Garden"]["id"], "leaves.")
    assert await vault.sync() == {}


async def test_a_deleted_file_goes_to_the_trash_and_comes_back(vault):
    vault.write("2026-01-01.md", "## Mood\n## Done today\n## Tomorrow\nskating")
    await vault.sync()
    before = await vault.kept()
    vault.delete("Boiler.md")
    vault.delete("2026-01-01.md")
    vault.write("2026-01-02.md", "## Mood\n## Done today\n## Tomorrow\nbaking")
    assert await vault.sync() == {"added": 1, "trashed": 2}
    assert set(await vault.kept()) == {"Garden", "2026-01-02"}
    vault.write("Boiler.md", f"{BOILER} Again in May.")
    vault.write("Old/2026-01-01.md", "## Mood\n## Done today\n## Tomorrow\nskating")
    assert await vault.sync() == {"restored": 2}
    after = await vault.kept()
    assert [after[name]["id"] for name in before] == [each["id"] for each in before.values()]


async def test_what_was_done_on_the_server_is_not_overwritten(vault, user):
    for name in ("Trashed", "Purged"):
        vault.write(f"{name}.md", f"Only {name}")
    await vault.sync()
    before = await vault.kept()
    await edit(user, before["Boiler"], text="Edited on the server")
    await edit(user, before["Garden"], text="This one too")
    await user.call("DELETE", f"/api/thoughts/{before['Trashed']['id']}")
    await user.call("DELETE", f"/api/thoughts/{before['Purged']['id']}", purge=True)
    vault.write("Boiler.md", f"---\ntags: [house, gas]\n---\n{BOILER}")
    vault.move("Trashed.md", "Old/Trashed.md")
    vault.move("Purged.md", "Old/Purged.md")
    await vault.sync()
    assert {each["text"] for each in await thoughts(user)} == {"Edited on the server", "This one too"}
    vault.write("Boiler.md", "Edited in the folder")
    vault.delete("Plans/Garden.md")
    assert await vault.sync() == {"conflict": 1, "kept": 1}
    assert {each["text"]: "sync-conflict" in each["tags"] for each in await thoughts(user)} == {
        "Edited on the server": True,
        "Edited in the folder": False,
        "This one too": False,
    }
    assert await vault.sync() == {}


async def test_a_folder_that_is_away_unreadable_or_another_trashes_nothing(
    vault, user, tmp_path, monkeypatch
):
    await vault.sync()
    vault.root.rename(tmp_path / "away")
    for arrange, cause in (
        (lambda: None, "Cannot read"),
        (lambda: vault.write(".DS_Store", "x"), "holds no files"),
        (lambda: vault.write("Stray.md", "Written to the mount point"), "2 of the 2 files"),
    ):
        arrange()
        with pytest.raises(Problem, match=cause):
            await vault.sync()
    shutil.rmtree(vault.root)
    (tmp_path / "away").rename(vault.root)

    def listdir(path, real=os.listdir):  # Permissions do not hold for root.
        if str(path).endswith("Plans"):
            raise PermissionError(13, "Permission denied")
        return real(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "listdir", listdir)
        assert await vault.sync() == {"failed": 1}
    namesake = Vault(user, tmp_path / "work" / "Vault")
    namesake.write("Boiler.md", "The office has district heating.")
    with pytest.raises(Problem, match="--name"):
        await namesake.sync()
    assert {each["text"] for each in await thoughts(user)} == {BOILER, GARDEN}
    assert await namesake.sync(force=True) == {"updated": 1, "trashed": 1}


async def test_attachments_come_move_and_change_and_a_bad_file_stops_no_other(
    vault, user, settings, monkeypatch
):
    monkeypatch.setattr(settings, "max_file_bytes", 5_000)
    vault.write("files/lease.pdf", pdf_of("The notice period is three months"))
    vault.write("files/film.bin", bytes(6_000))
    vault.write("Alt.md", "Größe".encode("cp1252"))
    assert await vault.sync() == {"added": 3, "failed": 2}
    vault.delete("files/film.bin")
    vault.delete("Alt.md")
    first = (await vault.kept())["lease.pdf"]
    vault.move("files/lease.pdf", "flat.pdf")
    assert await vault.sync() == {"moved": 1}
    await user.settled()
    found = (await user.recall("notice period"))[0]
    assert (found["id"], found["text"], found["file"]["state"]) == (first["id"], "flat.pdf", "read")
    vault.write("flat.pdf", pdf_of("The notice period is six months"))
    assert await vault.sync() == {"updated": 1}
    await user.settled()
    (found,) = (each for each in await user.recall("notice period") if each["file"])
    assert "six" in found["passage"]
    assert (await user.client.get(f"/api/thoughts/{first['id']}/file")).is_success


async def test_what_an_import_brought_is_adopted_and_not_doubled(vault, user, tmp_path):
    vault.write("Car.md", "The car needs new tyres.")
    vault.write("Bike.md", "The bike is in the cellar.")
    vault.write("lease.pdf", pdf_of("Three months"))
    vault.write("Flat.md", "See ![[lease.pdf]]")
    done = await vault.imported(tmp_path)
    before = await vault.kept()
    await edit(user, before["Bike"], text="The bike was sold.")
    vault.write("Boiler.md", "Replaced by a heat pump.")
    vault.move("Car.md", "Old/Car.md")
    assert (await vault.sync())["adopted"] == len(before)
    assert (await vault.imported(tmp_path))["imported"] == 0
    await undone(user, done)
    after = await vault.kept()
    assert [after[name]["id"] for name in before] == [each["id"] for each in before.values()]
    assert (after["Boiler"]["text"], after["Boiler"]["tags"]) == ("Replaced by a heat pump.", [])
    assert (len(after), after["Bike"]["text"]) == (6, "The bike was sold.")


async def test_a_note_that_is_too_long_for_one_thought_follows_in_parts(vault, settings, monkeypatch):
    monkeypatch.setattr(settings, "max_text_length", 100)
    vault.write("Long.md", f"{BOILER}\n\n{GARDEN}")
    await vault.sync()
    vault.move("Long.md", "Both.md")
    await vault.sync()
    assert (await vault.kept())["Both (2)"]["text"] == GARDEN
    vault.write("Both.md", BOILER)
    await vault.sync()
    assert set(await vault.kept()) == {"Boiler", "Garden", "Both"}


async def test_it_watches_and_goes_on_after_a_kill(vault, user):
    for number in range(20):
        vault.write(f"Note {number}.md", f"Entry {number}")

    async def watching(condition):
        arguments = (*COMMAND, "sync", vault.root, "--watch", "--every", "0.05")
        process = await asyncio.create_subprocess_exec(*arguments, env=environment(user))
        try:
            await until(condition)
        finally:
            process.kill()
            await process.wait()

    async def follows_a_deletion():
        kept = await vault.kept()
        if len(kept) == 22:
            (vault.root / "Boiler.md").unlink(missing_ok=True)
        return len(kept) == 21 and "Boiler" not in kept

    await watching(vault.kept)
    await watching(follows_a_deletion)


async def test_the_command_imports_no_server_code():
    probe = "import sys, thoughtkeep.cli.sync; print(*sys.modules)"
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-c", probe, stdout=asyncio.subprocess.PIPE
    )
    loaded = (await process.communicate())[0].decode().split()
    assert "thoughtkeep.cli.sync.steps" in loaded
    assert not {"asyncpg", "litestar", "numpy", "pydantic", "thoughtkeep.memory"}.intersection(loaded)
