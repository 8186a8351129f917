"""Read a request's body within the limits, before any parser sees it."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from litestar.types import HTTPRequestEvent, Receive, ReceiveMessage

from thoughtkeep.edge.access import HttpRequest
from thoughtkeep.errors import Invalid, Problem, TooLarge
from thoughtkeep.settings import Settings

STREAMS_BODY: Mapping[str, Any] = {"streams_body": True}
"""For `opt=`: the route reads its body as a stream, and sets its own limit."""

_BOM = b"\xef\xbb\xbf"
_JSON_START = re.compile(rb"\s*[\[{]")
# An escaped backslash and a whole pair are matched only to be stepped over.
_HALF_EMOJI = re.compile(rb"\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})", re.I)
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))


async def checked_body(request: HttpRequest, settings: Settings) -> Receive:
    """Read and check the body, and give a channel that hands it on."""
    body = await _read(request, settings.max_body_bytes)
    if _JSON_START.match(document := body.removeprefix(_BOM)):
        _check_depth(document, settings.max_json_depth)
        body = document
        if b"\\ud" in body or b"\\uD" in body:
            body = _HALF_EMOJI.sub(lambda found: rb"\ufffd" if found[1] else found[0], body)
    unread: list[HTTPRequestEvent] = [{"type": "http.request", "body": body, "more_body": False}]

    async def receive() -> ReceiveMessage:
        return unread.pop() if unread else await request.receive()

    return receive


async def _read(request: HttpRequest, limit: int) -> bytes:
    chunks, size = [], 0
    declared = request.content_length or 0
    while max(declared, size) <= limit:
        message = await request.receive()
        if message["type"] != "http.request":
            raise Problem("The connection closed before the body was complete.")
        chunks.append(message["body"])
        size += len(message["body"])
        if not message.get("more_body") and size <= limit:
            return b"".join(chunks)
    raise TooLarge(
        f"The body is over the limit of {limit:,} bytes. Send less at once.", code="body_too_large"
    )


def _check_depth(document: bytes, limit: int) -> None:
    if document.count(b"[") + document.count(b"{") <= limit:
        return
    structure = document.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NOT_STRUCTURE)
    marks = np.frombuffer(structure, np.uint8)
    quotes = marks == ord('"')
    brackets = marks[~(quotes | np.logical_xor.accumulate(quotes))]
    opens = (brackets == ord("[")) | (brackets == ord("{"))
    if np.cumsum(opens.astype(np.int8) * 2 - 1, dtype=np.int32).max(initial=0) > limit:
        raise Invalid(f"The JSON is nested deeper than the limit of {limit} levels.", code="too_deep")
