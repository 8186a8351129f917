"""A form that is posted twice gets its first answer twice.

A browser drops the answer to a first click when a second one follows, and that answer may be the only
one to hold a session or a new key. `static/forms.js` stops most second clicks. This covers a page whose
script has not loaded, and a reload after a lost answer, when they reach the same process.
"""

import asyncio
import hashlib
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from litestar import Request
from litestar.middleware import ASGIMiddleware
from litestar.types import ASGIApp, HTTPRequestEvent, Message, Receive, ReceiveMessage, Scope, Send

from thoughtkeep.server.admission.access import HttpRequest
from thoughtkeep.server.web.cookies import VISITOR_COOKIE

REPEATABLE: Mapping[str, Any] = {"repeatable": True}
"""For `opt=`: each post is answered afresh."""

KEPT_SECONDS = 30
MOST_KEPT = 256


class AnswerOnce(ASGIMiddleware):
    """Only a success is repeated. Each showing of a form has its own token, and so its own body."""

    exclude_opt_key = "repeatable"

    def __init__(self) -> None:
        self._answers: dict[bytes, asyncio.Future[list[Message]]] = {}

    async def handle(self, scope: Scope, receive: Receive, send: Send, next_app: ASGIApp) -> None:
        request: HttpRequest = Request(scope, receive)
        tenant = request.state.get("tenant")
        sender = tenant.grant.credential_id if tenant else request.cookies.get(VISITOR_COOKIE)
        is_form = request.content_type[0] == "application/x-www-form-urlencoded"
        if not (request.method == "POST" and is_form and sender) or len(self._answers) >= MOST_KEPT:
            return await next_app(scope, receive, send)
        body = await request.body()
        key = hashlib.sha256(repr((sender, str(request.url))).encode() + body).digest()
        answer: list[Message] = []
        while not answer and key in self._answers:
            answer = await asyncio.shield(self._answers[key])
        for message in answer or await self._answer(key, scope, body, next_app):
            await send(message.copy())
        return None

    async def _answer(self, key: bytes, scope: Scope, body: bytes, next_app: ASGIApp) -> list[Message]:
        loop = asyncio.get_running_loop()
        self._answers[key] = loop.create_future()
        messages: list[Message] = []

        async def receive() -> ReceiveMessage:
            return HTTPRequestEvent(type="http.request", body=body, more_body=False)

        async def keep(message: Message) -> None:
            messages.append(message)

        try:
            await next_app(scope, receive, keep)
        finally:
            start = messages[0] if messages else None
            if start and start["type"] == "http.response.start" and start["status"] < HTTPStatus.BAD_REQUEST:
                self._answers[key].set_result(messages)
                loop.call_later(KEPT_SECONDS, self._answers.pop, key)
            else:
                self._answers.pop(key).set_result([])
        return messages
