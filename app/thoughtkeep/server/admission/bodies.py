"""Read a request's body within the limits, before any parser sees it."""

import asyncio
import re
from collections.abc import Mapping
from typing import Any

from litestar.types import HTTPRequestEvent, Receive, ReceiveMessage

from thoughtkeep.core.errors import Problem, TooLarge
from thoughtkeep.core.json_steps import check_shape
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.settings import Settings
from thoughtkeep.server.admission.access import HttpRequest

STREAMS_BODY: Mapping[str, Any] = {"streams_body": True}
"""For `opt=`: the route reads its body as a stream, and sets its own limit."""

LARGE_BODY = 64 * 1024
# A sender that has gone would otherwise keep its account's turn for large bodies.
SILENCE_SECONDS = 60

_BOM = b"\xef\xbb\xbf"
# All but the last branch are matched only to be stepped over, a bounded stretch at a time.
_HALF_EMOJI = re.compile(
    rb"(?:[^\\]{1,256}|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|\\(?!ud[89a-f]).){1,256}"
    rb"|(\\ud[89a-f][0-9a-f]{2})",
    re.IGNORECASE,
)


def has_large_body(request: HttpRequest) -> bool:
    """One that is sent in chunks may turn out to be."""
    return (request.content_length or 0) > LARGE_BODY or "transfer-encoding" in request.headers


async def checked_body(request: HttpRequest, runtime: Runtime) -> Receive:
    """Read and check the body, and give a channel that hands it on."""
    chunks = await _read(request, runtime.settings.max_body_bytes)
    body = await runtime.in_background_if(
        sum(map(len, chunks)) > LARGE_BODY, _checked, chunks, runtime.settings
    )
    unread: list[HTTPRequestEvent] = [{"type": "http.request", "body": body, "more_body": False}]

    async def receive() -> ReceiveMessage:
        return unread.pop() if unread else await request.receive()

    return receive


async def _read(request: HttpRequest, limit: int) -> list[bytes]:
    chunks, size = [], 0
    declared = request.content_length or 0
    while max(declared, size) <= limit:
        try:
            async with asyncio.timeout(SILENCE_SECONDS):
                message = await request.receive()
        except TimeoutError:
            raise Problem(f"No more of the body came for {SILENCE_SECONDS} s. Send it again.") from None
        if message["type"] != "http.request":
            raise Problem("The connection closed before the body was complete.")
        chunks.append(message["body"])
        size += len(message["body"])
        if not message.get("more_body") and size <= limit:
            return chunks
    raise TooLarge(
        f"The body is over the limit of {limit:,} bytes. Send less at once.", code="body_too_large"
    )


def _checked(chunks: list[bytes], settings: Settings) -> bytes:
    body = b"".join(chunks)
    document = body.removeprefix(_BOM)
    if not document.lstrip().startswith((b"[", b"{")):
        return body
    check_shape(document, max_depth=settings.max_json_depth, max_values=settings.max_json_values)
    if b"\\" not in document:
        return document
    mended = bytearray(document)
    for found in _HALF_EMOJI.finditer(document):
        if found[1]:
            mended[found.start() : found.end()] = rb"\ufffd"
    return bytes(mended)
