"""What happens to every request before its route sees it."""

import asyncio
import secrets
import time
from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import replace

from litestar import Request
from litestar.enums import ScopeType
from litestar.middleware import ASGIMiddleware
from litestar.types import ASGIApp, Message, Receive, Scope, Send

from thoughtkeep.accounts.throttle import RequestRate
from thoughtkeep.core import logs
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.turns import Turns, owner
from thoughtkeep.server.admission.access import SAFE_METHODS, HttpRequest, admit
from thoughtkeep.server.admission.bodies import checked_body, has_large_body
from thoughtkeep.server.admission.origins import base_url, check_origin

Observer = Callable[[Scope, int, float], None]
"""Told of each finished request: its scope, its status and its seconds."""


class Admission(ASGIMiddleware):
    """Checks the origin, the credential, the rate and the body, cheapest first."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._rate = RequestRate(runtime)
        self._large_bodies = Turns(1)

    async def handle(self, scope: Scope, receive: Receive, send: Send, next_app: ASGIApp) -> None:
        request: HttpRequest = Request(scope, receive)
        options = request.route_handler.opt
        check_origin(request)
        address = request.client.host if request.client else None
        # Turns go by credential until the account is known: all behind a proxy may share an address.
        owner.set(address if options.get("public") else _credential(request))
        if not options.get("public"):
            tenant = await admit(request)
            owner.set(tenant.id)
            await self._rate.count(tenant.id)
            scope["state"]["tenant"] = replace(tenant, origin=base_url(request))
        if request.method in SAFE_METHODS or options.get("streams_body"):
            await next_app(scope, receive, send)
        elif has_large_body(request):
            await self._in_turn(request, send, next_app)
        else:
            await next_app(scope, await checked_body(request, self._runtime), send)

    async def _in_turn(self, request: HttpRequest, send: Send, next_app: ASGIApp) -> None:
        """An account's large bodies are read and worked on one at a time, each until its reply begins."""
        async with AsyncExitStack() as turn:
            await turn.enter_async_context(self._large_bodies.of(owner.get()))

            async def reply(message: Message) -> None:
                await turn.aclose()
                await send(message)

            await next_app(request.scope, await checked_body(request, self._runtime), reply)


def _credential(request: HttpRequest) -> int:
    return hash(request.headers.get("authorization") or request.headers.get("cookie"))


def observed(app: ASGIApp, observer: Observer) -> ASGIApp:
    """Give each request an id, keep its reply out of caches unless it says otherwise, and report it."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != ScopeType.HTTP:
            return await app(scope, receive, send)
        request_id, started, status = secrets.token_hex(8), time.perf_counter(), 0
        logs.request_id.set(request_id)

        async def stamp(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                headers = list(message.get("headers", ()))
                present = {name.lower() for name, _ in headers}
                defaults = (
                    (b"x-request-id", request_id.encode()),
                    (b"cache-control", b"no-store"),
                    (b"x-content-type-options", b"nosniff"),
                )
                message["headers"] = headers + [header for header in defaults if header[0] not in present]
            await send(message)

        try:
            return await app(scope, receive, stamp)
        finally:
            # The event loop sends the reply when this step ends, so the report waits for the next.
            asyncio.get_running_loop().call_soon(observer, scope, status, time.perf_counter() - started)

    return serve
