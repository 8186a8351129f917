import sys

from mcp.client import Client
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp_types import ListRootsResult, Root

from tests.cli.bridge.commands import COMMAND, environment
from tests.server.mcp.test_memory_tools import call


async def test_a_bridge_started_elsewhere_serves_the_folder_that_the_editor_has_open(user, tmp_path):
    (project := tmp_path / "my shop").mkdir()

    async def roots(context):
        return ListRootsResult(roots=[Root(uri=project.as_uri())])

    bridge = StdioServerParameters(
        command=COMMAND[0], args=[*COMMAND[1:], "mcp", "--with-personal"], env=environment(user), cwd=tmp_path
    )
    streams = stdio_client(bridge, errlog=sys.__stderr__)
    async with Client(streams, mode="legacy", list_roots_callback=roots) as client:
        await call(client, "eidet_store", content="Run the migrations before the worker.", type="heuristic")
        await call(client, "capture_thought", raw="Priya likes jazz")
    spaces = {each["space"] for each in (await user.call("GET", "/api/thoughts"))["items"]}
    assert spaces == {"my shop", "personal"}
