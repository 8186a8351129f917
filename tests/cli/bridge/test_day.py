"""An agent's day in this project's own files, through the official client, over stdio and over HTTP."""

import json
import shutil
import sys
from contextlib import asynccontextmanager

import pytest
from mcp.client import Client
from mcp.client.stdio import StdioServerParameters, stdio_client

from tests.cli.bridge.commands import COMMAND, PROJECT, environment, run_command
from tests.features.coding.agents import Agent, agent_of

FILES = ("README.md", "pyproject.toml")
OBSERVATIONS = (
    "The import job stalls when the Postgres pool is exhausted by long transactions.",
    "The import job stalls again when the Postgres pool has no free connection.",
    "With a larger Postgres pool the import job no longer stalls under load.",
)


@pytest.fixture
def checkout(tmp_path):
    (tmp_path / "thoughtkeep").mkdir()
    for name in FILES:
        shutil.copy(PROJECT / name, tmp_path / "thoughtkeep")
    return tmp_path / "thoughtkeep"


@asynccontextmanager
async def bridged(user, folder, mode="auto"):
    bridge = StdioServerParameters(
        command=COMMAND[0], args=[*COMMAND[1:], "mcp"], env=environment(user), cwd=folder
    )
    async with Client(stdio_client(bridge, errlog=sys.__stderr__), mode=mode) as client:
        yield Agent(client)


async def work(agent):
    assert any("pyproject.toml" in line for line in await agent.lines())
    found = (await agent.recall("line length of ruff"))[0]
    assert (found["source"], (await agent("feedback", id=found["id"], used=True))["echoes"]) == (
        "pyproject.toml",
        1,
    )
    old = await agent.store("Sealed columns are bound to their table alone.")
    new = await agent.store("Sealed columns are bound to tenant, column and row.", supersedes=old["id"])
    await agent("forget", id=(await agent.store("The worker is written in Haskell."))["id"])
    assert [each["id"] for each in (await agent("history", id=new["id"]))["chain"]] == [old["id"], new["id"]]
    for observation in OBSERVATIONS:
        await agent.store(observation, "observation", tags=["pool"])
    before = (await agent("context"))["counts"]["insight"]
    assert (await agent("consolidate"))["state"] == "done"
    assert (await agent("maintenance", dry_run=True))["state"] == "done"
    assert (await agent("context"))["counts"]["insight"] == before + 1


async def assert_mounted(agent):
    found = (await agent.recall("what are sealed columns bound to"))[0]
    assert (found["layer"], "tenant" in found["content"]) == ("pack:keep", True)


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
async def test_a_day_over_stdio(user, other_user, checkout, tmp_path, mode):
    async with bridged(user, checkout, mode) as agent:
        await work(agent)
        written = await agent("pack_export", pack_id="keep", output_path="out/keep.eidet")
        (checkout / "AGENTS.md").write_text("# Rules\nNever log a user's words.")
        assert (await agent.recall("never log a user's words"))[0]["source"] == "AGENTS.md"
        assert "no file" in await agent.refused("pack_import", path="missing.eidet")
    assert json.loads((checkout / "out/keep.eidet").read_text())["id"] == "keep"
    async with bridged(other_user, tmp_path, mode) as agent:
        await agent("pack_import", path=written["path"])
        await assert_mounted(agent)


async def test_a_day_over_http(user, other_user):
    async with agent_of(user) as agent:
        await agent("intake", content={name: (PROJECT / name).read_text() for name in FILES})
        await work(agent)
        exported = await agent("pack_export", pack_id="keep")
    async with agent_of(other_user) as agent:
        await agent("pack_import", content=exported["content"])
        await assert_mounted(agent)


async def test_the_bridge_imports_no_server_code_and_answers_every_line(user, checkout):
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "eidet_context"}}
    lines = f"not json\n{json.dumps(call)}\n".encode()
    out, imports = await run_command(
        user, checkout, "mcp", stdin=lines, PYTHONPROFILEIMPORTTIME="1", THOUGHTKEEP_API_KEY="x"
    )
    replies = {reply["id"]: reply for reply in map(json.loads, out.splitlines())}
    assert replies[None]["error"]["code"] == -32700
    assert "valid key" in replies[1]["result"]["content"][0]["text"]
    assert not [name for name in ("litestar", "sqlalchemy", "pydantic", "numpy") if name in imports]


async def test_the_commands_work_in_a_checkout(user, checkout):
    assert "pyproject.toml" in (await run_command(user, checkout, "repo", "context"))[0]
    stored, _ = await run_command(
        user, checkout, "repo", "store", "--type", "heuristic", "Never hold two connections."
    )
    assert (await run_command(user, checkout, "repo", "recall", "two", "connections"))[0].startswith(
        stored.strip()
    )
    assert "Score" in (await run_command(user, checkout, "quality"))[0]


async def test_what_a_person_stores_by_command_is_theirs_passes_no_gate_and_is_kept_once(user, checkout):
    ids = {(await run_command(user, checkout, "repo", "store", "Uses tabs"))[0].strip() for _ in range(2)}
    assert [(await user.call("GET", f"/api/thoughts/{each}"))["author"] for each in ids] == ["user"]
