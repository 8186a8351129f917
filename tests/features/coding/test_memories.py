"""Storing and recalling through Eidet's tools."""

import asyncio
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

from tests.features.coding.agents import REPO, agent_of
from thoughtkeep.features.coding.search import mix_types

MIGRATE = "Run migrations before starting the worker."


async def test_all_thirteen_tools_are_offered_and_need_a_repository(user):
    async with user.mcp("/mcp") as client:
        tools = (await client.list_tools()).tools
        unnamed = await client.call_tool("eidet_context", {})
    assert len({tool.name for tool in tools if tool.name.startswith("eidet_")}) == len(tools) == 13
    assert not any("repo" in tool.input_schema["properties"] for tool in tools)
    assert unnamed.is_error
    assert "?repo=NAME" in unnamed.content[0].text


async def test_confidence_follows_provenance(user):
    async with agent_of(user) as agent:
        inferred = await agent.store(MIGRATE, "Heuristic", tags='["a","b"]', supersedes=None)
        stated = await agent.store("Deploys happen only from the main branch.", provenance="UserStated")
    assert (inferred["importance"], inferred["confidence"], inferred["tags"]) == (0.5, 0.6, ["a", "b"])
    assert stated["confidence"] == 0.7


async def test_noise_and_secrets_are_refused_only_where_they_should_be(user):
    async with agent_of(user) as agent:
        assert "self-talk" in await agent.refused(
            "store", content="Let me check the config file", type="insight"
        )
        leak = "The bucket opens with AKIA" + "IOSFODNN7EXAMPLE"
        assert "AWS access key" in await agent.refused("store", content=leak, type="insight")
    assert await user.capture("tests passed", space=REPO)
    assert await user.capture("tests passed", author="agent")


async def test_the_same_text_fifty_times_is_one_stronger_memory(user):
    async with agent_of(user) as agent:
        replies = await asyncio.gather(*(agent.store(MIGRATE) for _ in range(50)))
    assert len({reply["id"] for reply in replies}) == 1
    assert sum(not reply["repeat"] for reply in replies) == 1
    assert max(reply["confidence"] for reply in replies) > 0.6


async def test_a_near_duplicate_is_stored_and_names_the_one_to_supersede(user):
    async with agent_of(user) as agent:
        first = await agent.store(MIGRATE)
        unrelated = await agent.store("The worker reads its queue name from the environment.")
        near = await agent.store("Always run the migrations before you start the worker")
        newer = await agent.store("The worker runs its own migrations now.", supersedes=first["id"])
        history = await agent("history", id=first["id"])
        found = await agent.recall("migrations worker")
    assert unrelated["similar"] is None
    assert (near["similar"]["id"], near["repeat"]) == (first["id"], False)
    assert [memory["id"] for memory in history["chain"]] == [first["id"], newer["id"]]
    assert first["id"] not in [memory["id"] for memory in found]


async def test_an_observations_key_can_store_nothing_else(user):
    async with agent_of(await user.with_key(scopes=["write:observations"])) as agent:
        await agent.store(MIGRATE, "observation")
        assert (await agent.store(f"{MIGRATE} Always.", "observation"))["similar"] is None
        assert "only add observations" in await agent.refused("store", content=MIGRATE, type="insight")
        assert "write:all" in await agent.refused("intake", content="# Notes\nAnything at all")


async def test_recall_crosses_repositories_for_the_tool_alone_and_never_reaches_the_personal_space(user):
    personal = await user.capture("My therapist says migrations of birds calm me, says the worker")
    async with agent_of(user, "other") as other:
        theirs = await other.store(MIGRATE)
    await user.call("POST", "/api/layers", {"space": "other", "layer": "personal"})
    async with agent_of(user) as agent:
        ours = await agent.store(MIGRATE)
        own, unlinked = await agent.recall("migrations worker")
        await agent("link", target_repo="other", relation="depends-on")
        own_again, linked = await agent.recall("migrations worker")
        assert len(await agent.recall("migrations worker", cross_repo=False)) == 1
        assert "read-only" in await agent.refused("forget", id=theirs["id"])
        assert "read-only" in await agent.refused(
            "store", content=MIGRATE, type="insight", supersedes=theirs["id"]
        )
        assert "No memory" in await agent.refused("history", id=personal["id"])
    over_rest = await user.call("POST", "/api/repos/recall", {"query": "migrations worker"}, repo=REPO)
    assert (own["id"], own["layer"], unlinked["id"], unlinked["layer"]) == (
        ours["id"],
        None,
        theirs["id"],
        "other",
    )
    assert linked["score"] / own_again["score"] > unlinked["score"] / own["score"]
    assert [memory["id"] for memory in over_rest["results"]] == [ours["id"]]
    async with agent_of(user, "personal") as agent:
        assert "personal space" in await agent.refused("recall", query="therapist")


async def test_a_limited_key_sees_only_its_spaces(user):
    for repo in (REPO, "other"):
        async with agent_of(user, repo) as agent:
            await agent.store(MIGRATE)
    limited = await user.with_key(scopes=["read:all", "write:all"], spaces=[REPO])
    async with agent_of(limited) as agent, agent_of(limited, "other") as outside:
        assert [memory["repo"] for memory in await agent.recall("migrations")] == [REPO]
        assert "limited" in await outside.refused("context")


async def test_a_memory_unused_for_a_week_carries_a_warning_until_it_is_used(user):
    async with agent_of(user) as agent:
        await agent.store("The cache folder is safe to delete at any time.")
        await user.capture(
            MIGRATE, space=REPO, captured_at=(datetime.now(UTC) - timedelta(days=9)).isoformat()
        )
        first, second = [(await agent.recall("migrations worker"))[0] for _ in range(2)]
    assert "9 days" in first["warning"]
    assert second["warning"] is None


async def test_feedback_forgetting_and_expiry(user):
    async with agent_of(user) as agent:
        memory = await agent.store(MIGRATE)
        await agent.store("The staging freeze lasts until the audit.", forget_after="2020-01-01")
        assert (await agent("feedback", id=memory["id"], was_used=False))["fizzles"] == 1
        assert (await agent("forget", id=memory["id"], reason="wrong"))["forget_reason"] == "wrong"
        assert await agent.recall("migrations staging freeze") == []
        assert len(await agent.recall("staging freeze", include_expired=True)) == 1


def test_shares_mix_close_matches_and_never_push_out_a_clearly_better_one():
    def ranked(heuristic_score):
        insights = [SimpleNamespace(category="insight", score=0.9 - n / 1000) for n in range(10)]
        return [*insights, SimpleNamespace(category="heuristic", score=heuristic_score)]

    assert [each.category for each in mix_types(ranked(0.85), 10)] == ["insight"] * 9 + ["heuristic"]
    assert [each.category for each in mix_types(ranked(0.6), 10)] == ["insight"] * 10


async def test_a_link_finds_a_repository_by_the_end_of_its_name(user):
    for repo in ("github.com/acme/lib", "github.com/acme/ui", "github.com/other/ui"):
        await user.call("PATCH", "/api/repos/settings", {}, repo=repo)
    async with agent_of(user) as agent:
        link = await agent("link", target_repo="Lib", relation="depends_on")
        assert "say which" in await agent.refused("link", target_repo="ui", relation="related")
    assert (link["target"]["name"], link["relation"]) == ("github.com/acme/lib", "depends-on")


EIDETS_ARGUMENTS = {
    "store": "content* type* tags importance supersedes provenance",
    "recall": "query* type tags limit include_expired cross_repo",
    "context": "max_tokens",
    "feedback": "id* used*",
    "forget": "id* reason",
    "history": "id*",
    "intake": "path pattern recursive importance tags dry_run",
    "link": "target_repo* relation* target_memory_id",
    "consolidate": "dry_run",
    "maintenance": "dry_run",
    "export": "output_path",
    "pack_export": "pack_id* name version author description types tags output_path",
    "pack_import": "path",
}


async def test_each_tool_takes_eidets_arguments_and_requires_no_other(user):
    async with agent_of(user) as agent:
        schemas = {tool.name: tool.input_schema for tool in (await agent.client.list_tools()).tools}
        assert "`path`" in await agent.refused("pack_import")
    for name, arguments in EIDETS_ARGUMENTS.items():
        schema = schemas[f"eidet_{name}"]
        assert set(arguments.replace("*", "").split()) <= set(schema["properties"]), name
        required = {each[:-1] for each in arguments.split() if each.endswith("*")}
        assert set(schema.get("required", [])) == required, name
