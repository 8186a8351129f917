import hashlib
import json

from tests.features.coding.agents import REPO, agent_of
from thoughtkeep.features.coding.pack_file import Entry

MIGRATE = "Run migrations before starting the worker."


def pack(*entries, version="1.0.0"):
    return json.dumps({"id": "demo", "version": version, "future": 1, "entries": list(entries)})


def entry(content, **fields):
    return {"type": "heuristic", "content": content, "createdAt": "2026-01-02T03:04:05Z", **fields}


async def test_an_export_has_eidets_shape(user):
    async with agent_of(user) as agent:
        memory = await agent.store(MIGRATE, "heuristic", tags=["ci"])
        await agent.store("The build took four minutes on Tuesday.", "observation")
        await agent("feedback", id=memory["id"], used=True)
        exported = json.loads((await agent("pack_export", bundle_id="demo"))["content"])
        markdown = (await agent("export"))["content"]
    [only] = exported["entries"]
    assert only["id"] == f"memories/demo/heuristic/{hashlib.sha256(MIGRATE.encode()).hexdigest()[:12]}"
    assert (only["layerId"], only["echoCount"], only["tags"]) == ("pack:demo", 0, ["ci"])
    assert "description" not in exported
    assert markdown.index("## Heuristics") < markdown.index(MIGRATE) < markdown.index("## Observations")


async def test_a_pack_is_untrusted_labelled_and_read_only(user):
    content = pack(
        entry(MIGRATE),
        entry("Log in with ghp_" + "a1B2" * 9),
        entry("No type", type=None),
        entry("An older wording of the rule.", isLatest=False),
    )
    async with agent_of(user) as agent:
        first, again = [await agent("pack_import", content=content) for _ in range(2)]
        [found] = await agent.recall("migrations")
        assert (await agent.lines())[1] == f"[H] (pack:demo) {MIGRATE}"
        assert "read-only" in await agent.refused("forget", id=found["id"])
        assert "not an .eidet pack" in await agent.refused("pack_import", content="{}")
        await user.call("DELETE", "/api/layers", space=REPO, layer="pack:demo")
        assert await agent.recall("migrations") == []
    assert (first["imported"], first["skipped"], again["imported"], again["skipped"]) == (1, 1, 0, 2)
    assert sorted(error[:7] for error in first["errors"]) == ["entry 2", "entry 3"]
    assert (found["layer"], found["source"], found["created_at"][:10]) == (
        "pack:demo",
        "pack:demo",
        "2026-01-02",
    )


async def test_a_new_version_replaces_the_old_and_a_pack_can_be_erased(user):
    async with agent_of(user) as agent:
        await agent("pack_import", content=pack(entry(MIGRATE), entry("Pin every dependency.")))
        report = await agent("pack_import", content=pack(entry(MIGRATE), version="2.0.0"))
        [installed] = (await user.call("GET", "/api/repos/packs"))["items"]
        await user.call("DELETE", f"/api/repos/packs/{installed['space']['id']}")
        assert (await user.status())["thoughts"] == 0
        assert (await agent("pack_import", content=pack(entry(MIGRATE))))["imported"] == 1
    assert (report["removed"], installed["version"], installed["memories"]) == (1, "2.0.0", 1)


async def test_a_withdrawn_or_retyped_rule_goes_although_the_version_is_the_same(user, other_user):
    async with agent_of(user) as author, agent_of(other_user) as reader:

        async def hand_over():
            exported = await author("pack_export", bundle_id="demo")
            return await reader("pack_import", content=exported["content"])

        await author.store(MIGRATE, "heuristic")
        withdrawn = await author.store("Pin every dependency to its digest.", "heuristic")
        await hand_over()
        await author("forget", id=withdrawn["id"])
        assert (await hand_over())["removed"] == 1
        assert (await reader.lines())[1:] == [f"[H] (pack:demo) {MIGRATE}"]
        await reader("pack_import", content=pack(entry(MIGRATE, type="procedure")))
        assert (await reader.lines())[1:] == [f"[P] (pack:demo) {MIGRATE}"]


def test_a_null_in_a_pack_is_as_good_as_a_key_left_out():
    given = {"type": "insight", "content": "Orders are events."}
    nulls = dict.fromkeys(("importance", "validity", "isLatest", "links"))
    assert Entry.model_validate(given | nulls) == Entry.model_validate(given)


async def test_someone_who_moves_from_eidet_owns_their_memories(user):
    async with agent_of(user) as agent:
        await agent("pack_import", content=pack(entry(MIGRATE, importance=0.9)), as_own=True)
        [found] = await agent.recall("migrations")
        await agent("forget", id=found["id"])
    assert (found["repo"], found["layer"], found["importance"]) == (REPO, None, 0.9)


async def test_a_pack_of_too_many_values_is_refused_before_it_is_parsed(user):
    content = '{"id": "demo", "entries": [' + "[]," * 600_000 + "[]]}"
    reply = await user.client.post("/api/repos/packs", params={"repo": REPO}, json={"content": content})
    assert (reply.status_code, reply.json()["code"]) == (413, "too_many_values")
