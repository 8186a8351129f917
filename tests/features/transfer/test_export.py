"""What is exported comes back the same."""

import io
import json
import random
import re
import zipfile

import pytest

from tests.features.coding.agents import REPO, agent_of
from tests.features.files.samples import keep
from tests.features.transfer.importing import imported, thoughts, undone
from tests.features.transfer.samples import zipped
from thoughtkeep.memory.thoughts import exported as thought_lines

WORDS = ("tea", "Café", "東京", "a\nb", "=1+1", "<b>", "\0", "😀", '"', "\\", "\u2028", "../x", "CON", "  ")
SPACES = ("personal", "Work", "a/b: c")
UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


async def live_a_little(user, chance):
    """A random account, made through the public routes."""

    def words():
        return " ".join(["x", *chance.choices(WORDS, k=chance.randint(0, 4))]).strip()

    await user.call("PUT", "/api/ontology/category/recipe", {"description": words(), "half_life_days": 9})
    made = []
    for number in range(15):
        earlier = [each for each in made if not each.get("replaced")]
        old = chance.choice(earlier) if earlier and chance.random() < 0.2 else {}
        old["replaced"] = True
        made.append(
            await user.capture(
                words(),
                space=chance.choice(SPACES),
                captured_at=f"202{chance.randint(0, 1)}-03-01T10:00:00+02:00",
                category=chance.choice(["recipe", "task", "feeling"]),
                tags=[words() for _ in range(chance.randint(0, 2))],
                thread=chance.choice([None, words()]),
                client_id=chance.choice([None, f"c{number}"]),
                importance=chance.random(),
                supersedes=old.get("id"),
            )
        )
    note = await user.call("POST", "/api/notes", {"title": words(), "text": words()})
    await user.call("POST", "/api/notes", {"title": note["title"], "text": words()})
    for each in chance.choices([*made, note], k=8):
        await user.call("PATCH", f"/api/thoughts/{each['id']}", {"text": words()})
    await user.call("DELETE", f"/api/thoughts/{chance.choice(made)['id']}", reason=words())
    await user.call("DELETE", "/api/ontology/category/feeling")
    await user.call(
        "POST", "/api/layers", {"space": "personal", "layer": made[0]["space"].replace("personal", "Work")}
    )

    given_up = await user.call("POST", "/api/projects", {"label": "Boathouse"})
    await user.call("DELETE", f"/api/projects/{given_up['id']}")
    task = await user.capture("Buy seeds", category="task")
    project = await user.call("POST", "/api/projects", {"label": "Garden", "target_date": "2030-01-01"})
    async with user.mcp() as client:
        ours = {"project_entity_id": project["id"]}
        for tool, arguments in (
            ("order_task_in_project", {"thought_id": task["id"]}),
            ("set_project_milestone", {"label": words(), "linked_thought_id": task["id"]}),
        ):
            assert not (await client.call_tool(tool, ours | arguments)).is_error
    async with agent_of(user) as agent:
        await agent("feedback", id=(await agent.store("Run migrations before the worker."))["id"], used=True)
        await agent("pack_import", content=(await agent("pack_export", pack_id="demo"))["content"])
        await agent("link", target_repo="other", relation="related")
    await user.call("PATCH", "/api/repos/settings", {"context_tokens": 300}, repo=REPO)
    dated = await user.capture("Call the vet tomorrow at 7", captured_at="2030-03-01T10:00:00Z")
    await keep(user, "seeds.bin", b"\0seeds")
    (event,) = [each for each in (await user.call("GET", "/api/events"))["items"] if each["other_start"]]
    await user.call("PATCH", f"/api/events/{event['id']}", {"start": event["other_start"]})
    await user.call("POST", f"/api/thoughts/{task['id']}/verdict", {"verdict": "not_done"})
    await user.call("PATCH", f"/api/profile/{dated['id']}", {"state": "pinned", "topic": "hobby"})
    await user.settled()
    assert (await user.client.post("/api/chat", json={"message": "Which seeds must I buy?"})).is_success


async def exported(user):
    await user.settled()
    reply = await user.client.get("/api/export")
    assert reply.headers["content-type"] == "application/zip"
    return reply.content


def tables(export):
    """Each table's text, with ids numbered in the order in which the thoughts come."""
    archive, numbers = zipfile.ZipFile(io.BytesIO(export)), {}
    names = sorted(
        (name for name in archive.namelist() if name != "manifest.json"),
        key=lambda name: name != "thoughts.jsonl",
    )

    def numbered(text):
        return UUID.sub(lambda found: str(numbers.setdefault(found[0], len(numbers))), text)

    texts = {numbered(name): numbered(archive.read(name).decode()) for name in names}
    for name in ("spaces.jsonl", "layers.jsonl", "relations.jsonl", "entities.jsonl"):
        texts[name] = sorted(texts[name].split("\n"))
    return texts


@pytest.mark.parametrize("seed", range(3))
async def test_an_export_imported_into_an_empty_account_gives_everything_back(user, other_user, seed):
    await live_a_little(user, random.Random(seed))
    export = await exported(user)

    first = await imported(other_user, export)
    again, at_home = await imported(other_user, export), await imported(user, export)

    assert (first["state"], first["format"], first["errors"]) == ("done", "thoughtkeep", [])
    assert (first["imported"], again["imported"], at_home["imported"]) == (22, 0, 0)
    before = tables(export)
    assert [name for name, text in before.items() if not text] == []
    assert tables(await exported(other_user)) == before
    views = [await thoughts(each, view="all") for each in (user, other_user)]
    assert [[(t["text"], t["raw_text"], t["version"]) for t in view] for view in views[1:]] == [
        [(t["text"], t["raw_text"], t["version"]) for t in views[0]]
    ]


async def test_a_notes_links_come_back_in_the_order_in_which_they_were_made(user, other_user):
    note = await user.call("POST", "/api/notes", {"title": "Garden", "text": "Dig"})
    ids = {text: (await user.capture(text))["id"] for text in ("Beans", "Kale", "Leeks", "Peas", "Rye")}
    order = ["Peas", "Beans", "Rye", "Leeks", "Kale"]
    for text in order:
        await user.call("PUT", f"/api/notes/{note['id']}/links/{ids[text]}")
    await imported(other_user, await exported(user))
    (copy,) = (await other_user.call("GET", "/api/notes"))["items"]
    links = await other_user.call("GET", f"/api/notes/{copy['id']}/links")
    assert [each["text"] for each in links["linked"]] == order


async def test_spaces_and_kinds_come_back_in_the_order_in_which_they_were_made(user, other_user):
    names = ["peas", "beans", "rye", "leeks", "kale", "oats"]
    for name in names:
        await user.capture("Sown today", space=name)
        await user.call("PUT", f"/api/ontology/category/{name}", {})
    await imported(other_user, await exported(user))
    spaces = (await other_user.call("GET", "/api/spaces"))["items"]
    categories = (await other_user.call("GET", "/api/ontology"))["categories"]
    for listed in (spaces, categories):
        assert [each["name"] for each in listed if each["name"] in names] == names


async def test_undoing_our_own_export_leaves_the_account_as_it_was(user, other_user):
    await live_a_little(user, random.Random(0))
    await other_user.capture("Mine")
    before = tables(await exported(other_user))
    done = await imported(other_user, await exported(user))
    await other_user.settled()
    await undone(other_user, done)
    assert tables(await exported(other_user)) == before


async def test_a_thought_whose_date_changes_during_an_export_is_in_it(user, monkeypatch):
    monkeypatch.setattr(thought_lines, "PAGE", 1)
    _, second = [await user.capture(text) for text in ("Tea", "Jam")]
    texts = []
    async for page in thought_lines.read_thoughts(user.tenant, "thought"):
        texts += [each.text for each in page]
        await user.call("PATCH", f"/api/thoughts/{second['id']}", {"captured_at": "2001-01-01"})
    assert texts == ["Tea", "Jam"]


async def test_the_vault_is_readable_and_its_names_are_safe(user):
    await user.capture("Morning run", captured_at="2023-05-24T07:00", tags=["keep fit"], category="memory")
    for _ in range(2):
        await user.call("POST", "/api/notes", {"title": "../Plan: A", "text": "Dig"})
    archive = zipfile.ZipFile(io.BytesIO(await exported(user)))
    assert {name for name in archive.namelist() if name.startswith("vault/")} == {
        "vault/personal/Thoughts/2023-05-24.md",
        "vault/personal/Notes/-Plan- A.md",
        "vault/personal/Notes/-Plan- A (2).md",
    }
    assert (
        archive.read("vault/personal/Thoughts/2023-05-24.md")
        == "## 07:00 · memory\n\nMorning run\n\n#keep-fit\n".encode()
    )
    assert json.loads(archive.read("manifest.json"))["version"] == 1


async def test_a_newer_format_and_a_broken_line_are_named(user):
    newer = await imported(user, zipped({"manifest.json": {"format": "thoughtkeep", "version": 2}}))
    files = {
        "x/manifest.json": {"format": "thoughtkeep", "version": 1},
        "x/thoughts.jsonl": '{"text": "no id"}',
    }
    broken = await imported(user, zipped(files))
    assert (newer["state"], "Upgrade" in newer["errors"][0]["cause"]) == ("failed", True)
    assert [(error["file"], error["place"]) for error in broken["errors"]] == [("x/thoughts.jsonl", "line 1")]


async def test_intake_goes_on_from_restored_memories(user, other_user):
    async with agent_of(user) as agent:
        await agent("intake", content={"README.md": "# Shop\nSells tea.\n# Old\nGone soon."})
    await imported(other_user, await exported(user))
    async with agent_of(other_user) as agent:
        report = await agent("intake", content={"README.md": "# Shop\nSells tea."})
    assert (report["added"], report["retired"], report["unchanged"]) == (0, 1, 1)
