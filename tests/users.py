"""An account of the tests' server, and waiting for things without guessing how long they take."""

import asyncio
import inspect
import ssl
from contextlib import asynccontextmanager

import httpx2
from mcp.client import Client
from mcp.client.streamable_http import streamable_http_client

from thoughtkeep.memory.recall.reinforce import reinforced

PATIENCE_SECONDS = 120
# Loading the system's certificates for every client would take longer than most tests.
_NO_CERTIFICATES = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


async def until(condition):
    """Wait until `condition()`, which may be async, gives something true, and give that."""
    pause = 0.01
    async with asyncio.timeout(PATIENCE_SECONDS):
        while True:
            value = condition()
            if value := await value if inspect.isawaitable(value) else value:
                return value
            await asyncio.sleep(pause)
            pause = min(pause * 1.2, 0.1)


def http_client(url, api_key=None):
    headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
    return httpx2.AsyncClient(
        base_url=url, headers=headers, timeout=PATIENCE_SECONDS, trust_env=False, verify=_NO_CERTIFICATES
    )


class Caller:
    """Somebody with a key to a server."""

    def __init__(self, api_key, url):
        self.api_key, self.url = api_key, url
        self.client = http_client(url, api_key)
        self._others = []

    async def call(self, method, path, body=None, **params):
        """The JSON of a reply that must succeed."""
        reply = await self.client.request(method, path, json=body, params=params or None)
        assert reply.is_success, f"{method} {path}: {reply.status_code} {reply.text}"
        return reply.json() if reply.content else None

    async def capture(self, text, **fields):
        return await self.call("POST", "/api/thoughts", {"text": text, **fields})

    async def recall(self, query, **fields):
        """The results, without reinforcing them unless asked to."""
        return (await self.call("POST", "/api/recall", {"query": query, "reinforce": False, **fields}))[
            "results"
        ]

    async def status(self):
        return await self.call("GET", "/api/status")

    async def with_key(self, **fields):
        """The same account through a new key: `scopes=`, `spaces=`, `name=`."""
        self._others.append(Caller((await self.call("POST", "/api/keys", fields))["api_key"], self.url))
        return self._others[-1]

    @asynccontextmanager
    async def mcp(self, path="/api/mcp", mode="auto"):
        """The official MCP client."""
        async with (
            http_client(self.url, self.api_key) as http,
            Client(streamable_http_client(self.url + path, http_client=http), mode=mode) as client,
        ):
            yield client

    async def close(self):
        await self.client.aclose()
        for other in self._others:
            await other.close()


class User(Caller):
    def __init__(self, tenant, api_key, url):
        super().__init__(api_key, url)
        self.tenant, self.id = tenant, tenant.id

    async def settled(self):
        """Wait until the worker has done this user's jobs, except those set for later. None may fail."""

        async def idle():
            async with self.tenant.transaction() as db:
                jobs = await db.all(
                    "SELECT kind, error FROM job WHERE run_at < now() + '15 s' OR error IS NOT NULL"
                )
            assert not [job for job in jobs if job.error], "a job failed"
            return not jobs

        await reinforced()
        await until(idle)
