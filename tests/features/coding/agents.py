"""A coding agent's side of /mcp."""

from contextlib import asynccontextmanager

REPO = "github.com/acme/shop"


class Agent:
    def __init__(self, client):
        self.client = client

    async def __call__(self, tool, **arguments):
        result = await self.client.call_tool(f"eidet_{tool}", arguments)
        assert not result.is_error, result.content
        return result.structured_content

    async def refused(self, tool, **arguments):
        result = await self.client.call_tool(f"eidet_{tool}", arguments)
        assert result.is_error
        return result.content[0].text

    async def store(self, content, type="insight", **arguments):
        return await self("store", content=content, type=type, **arguments)

    async def recall(self, query, **arguments):
        return (await self("recall", query=query, **arguments))["results"]

    async def lines(self, **arguments):
        """The context's lines, without their ids."""
        return [
            line.partition(" (id ")[0] for line in (await self("context", **arguments))["text"].splitlines()
        ]


@asynccontextmanager
async def agent_of(caller, repo=REPO):
    async with caller.mcp(f"/mcp?repo={repo}") as client:
        yield Agent(client)
