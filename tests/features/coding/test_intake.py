import asyncio

from tests.features.coding.agents import REPO, agent_of

README = "# Shop\nSells tea online.\n## Testing\nRun make test.\n## Design\nOrders are events.\n"


def counts(report):
    return [report[name] for name in ("added", "superseded", "retired", "unchanged")]


async def live_texts(user):
    return {each["text"] for each in (await user.call("GET", "/api/thoughts", space=REPO))["items"]}


async def test_running_again_supersedes_retires_and_adds_nothing_else(user):
    files = {"README.md": README, "package.json": '{"scripts": {"test": "vitest"}}'}
    changed = {"README.md": README.replace("make test", "just test").partition("## Design")[0]}
    async with agent_of(user) as agent:
        assert counts(await agent("intake", content=files, dry_run=True)) == [4, 0, 0, 0]
        assert await live_texts(user) == set()
        assert counts(await agent("intake", content=files, scope="project")) == [4, 0, 0, 0]
        assert counts(await agent("intake", content=files, scope="project")) == [0, 0, 0, 4]
        assert counts(await agent("intake", content=changed, scope="project")) == [0, 1, 2, 1]
        assert await live_texts(user) == {"Shop:\nSells tea online.", "Testing:\nRun just test."}
        assert counts(await agent("intake", content=files, scope="project")) == [2, 1, 0, 1]


async def test_two_files_with_the_same_words_share_memories_even_when_sent_at_once(user):
    async with agent_of(user) as agent:
        await asyncio.gather(
            *(agent("intake", content={"CLAUDE.md": README, "AGENTS.md": README}) for _ in range(3))
        )
        assert counts(await agent("intake", content={"AGENTS.md": ""})) == [0, 0, 0, 0]
    assert (await user.status())["thoughts"] == 3


async def test_what_was_forgotten_stays_so_and_a_broken_file_retires_nothing(user):
    async with agent_of(user) as agent:
        await agent(
            "intake", content={"README.md": README, "package.json": '{"name": "shop"}'}, scope="project"
        )
        await agent("forget", id=(await agent.recall("orders events"))[0]["id"])
        report = await agent("intake", content={"README.md": README, "package.json": "{"}, scope="project")
    assert counts(report) == [0, 0, 0, 3]
    assert report["errors"][0].startswith("package.json:")
    assert len(await live_texts(user)) == 3


async def test_a_secret_is_masked_and_the_server_opens_no_path(user):
    async with agent_of(user) as agent:
        await agent("intake", content="# Database\nUse postgres://app:" + "hunter2@db/app here.")
        for tool, argument in (("intake", "path"), ("pack_import", "path"), ("export", "output_path")):
            assert "never opens a path" in await agent.refused(tool, **{argument: "notes.md"})
        assert "content" in await agent.refused("intake")
    assert await live_texts(user) == {"Database:\nUse postgres://app:[redacted]@db/app here."}


async def test_automatic_intake_is_for_empty_repositories_and_those_that_had_it(user):
    async def automatic(repo):
        return (await user.call("GET", "/api/repos/intake", repo=repo))["automatic"]

    async with agent_of(user) as agent, agent_of(user, "by-hand") as other:
        await agent("intake", content={"README.md": README}, scope="project")
        await other.store("Written by hand, before any intake.")
    assert [await automatic(repo) for repo in ("new", REPO, "by-hand")] == [True, True, False]
    await user.call("PATCH", "/api/repos/settings", {"automatic_intake": False}, repo=REPO)
    assert not await automatic(REPO)


async def test_the_context_has_what_was_learned_then_prose_then_manifests_and_no_rule_file(user):
    files = {
        "pyproject.toml": "[build-system]\nrequires = []\n"
        + "".join(f"[tool.t{n}]\na = 1\n" for n in range(30)),
        "README.md": "# Shop\nSells tea.",
        "AGENTS.md": "# Orders\nThey are events.\n# Prices\nThey are cents.",
        "z/Z.csproj": '<Project Sdk="Web"/>',
    }
    async with agent_of(user) as agent:
        await agent("intake", content=files)
        await agent.store("The queue delivers each message at least once.", "observation", importance=0.1)
        assert (await agent.lines())[1:4] == [
            "[O] The queue delivers each message at least once.",
            "[I] Shop: Sells tea.",
            "[I] pyproject.toml [build-system]: requires = []",
        ]
