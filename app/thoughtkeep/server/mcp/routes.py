"""The two MCP routes. The SDK is slow to import, so it loads while the server already takes captures."""

import asyncio
import gc
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from importlib import import_module
from typing import Any

from litestar import Request, asgi
from litestar.handlers import ASGIRouteHandler
from litestar.types import Receive, Scope, Send

from thoughtkeep.core.errors import Forbidden, Invalid
from thoughtkeep.core.settings import Settings
from thoughtkeep.features.tools.tool import Offered, tools_offered
from thoughtkeep.server.admission.access import HttpRequest, needs, tenant_of

PATHS = {Offered.MEMORY: "/api/mcp", Offered.REPOSITORY: "/mcp"}
BOTH = Offered.MEMORY | Offered.REPOSITORY


class McpRoutes:
    """`running()` must be entered for as long as `routes` serve."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._sessions: dict[Offered, Any] = {}
        self._tried = asyncio.Event()
        self.routes = [self._route(offered) for offered in PATHS]

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        stop = asyncio.Event()
        serving = asyncio.create_task(self._serve_until(stop))
        serving.add_done_callback(lambda _: self._tried.set())
        try:
            yield
        finally:
            stop.set()
            await serving

    async def _serve_until(self, stop: asyncio.Event) -> None:
        await asyncio.to_thread(import_module, "thoughtkeep.server.mcp.endpoint")
        from thoughtkeep.server.mcp.endpoint import Endpoint

        async with AsyncExitStack() as stack:
            for offered in (*PATHS, BOTH):
                endpoint = Endpoint(offered, self._settings)
                await stack.enter_async_context(endpoint.sessions.run())
                self._sessions[offered] = endpoint.sessions
            gc.freeze()  # The SDK stays, and the collector need not walk it during a request.
            self._tried.set()
            await stop.wait()

    def _route(self, offered: Offered) -> ASGIRouteHandler:
        async def serve(scope: Scope, receive: Receive, send: Send) -> None:
            wanted = _wanted(offered, Request(scope))
            await self._tried.wait()
            await self._sessions[wanted].handle_request(scope, receive, send)

        tools_offered(offered)  # Importing them parses Python: see `start_features`.
        # Each tool checks its own reach.
        return asgi(PATHS[offered], opt=needs(), copy_scope=False)(serve)


def _wanted(offered: Offered, request: HttpRequest) -> Offered:
    """`personal=true` adds the personal tools to a repository's."""
    personal = request.query_params.get("personal", "false").lower()
    if offered is not Offered.REPOSITORY or personal in ("false", "0"):
        return offered
    if personal not in ("true", "1"):
        raise Invalid("personal: give true or false.")
    if tenant_of(request).grant.audience:
        raise Forbidden(
            "This app was allowed only the repositories' tools. Connect it to /api/mcp too, or use a key.",
            code="insufficient_scope",
        )
    return BOTH
