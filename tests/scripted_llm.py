"""An OpenAI-compatible provider on loopback that answers from a script.

await llm.serve(user, "enrich")          # becomes this user's provider; no purpose means all
llm.script({"category": "task"}, Status(429), Say('{"cat', ending="length"), Hang())
llm.always(lambda request: {...})        # once the script has run out
llm.requests                             # the JSON bodies that it got
"""

import asyncio
import json
import zlib
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field

import pytest

from thoughtkeep.core.llm.providers import LlmChoice, Purpose, choose_provider, provider_of, reset_provider
from thoughtkeep.core.llm.trust import Matter, is_trusted

USAGE = {"prompt_tokens": 100, "completion_tokens": 20}
PIECE = 3


@dataclass
class Say:
    """A reply. `calls` are (tool, arguments); with `ending` None, a stream breaks off."""

    text: str = ""
    calls: list = field(default_factory=list)
    ending: str | None = "stop"
    fields: dict = field(default_factory=dict)
    """More of the message. A text among them is streamed in pieces."""
    call_fields: dict = field(default_factory=dict)
    envelope: dict = field(default_factory=dict)


@dataclass
class Status:
    """A bare HTTP reply. `Status(200, {"error": ...})` is an error inside a 200."""

    code: int
    body: object = None
    headers: dict = field(default_factory=dict)


class Hang:
    """No reply at all, until the caller gives up."""


class ScriptedLlm:
    """A string or a dict in the script stands for `Say` of that text or JSON; a function gets the request."""

    def __init__(self):
        self.url = ""
        self.requests = []
        self.headers = []
        self.dimensions = 1536
        self.tenants = []
        self._script = deque()
        self._fallback = None

    def script(self, *replies):
        self._script.extend(replies)

    def always(self, reply):
        self._fallback = reply

    async def serve(self, user, *purposes, **terms):
        choice = LlmChoice(url=self.url, model="scripted", purposes=list(purposes or Purpose), **terms)
        await choose_provider(user.tenant, choice)
        self.tenants.append(user.tenant)

    async def prove(self, user):
        """Give the user's provider the record of a model that has long judged well."""
        provider = await provider_of(user.tenant)
        async with user.tenant.transaction() as db:
            for matter in Matter:
                await is_trusted(db, user.tenant, provider, matter, [(True, True), (False, False)] * 20)

    async def handle(self, reader, writer):
        with suppress(ConnectionError, asyncio.IncompleteReadError):
            _, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
            headers = {name.lower(): value for name, value in (line.split(": ", 1) for line in lines)}
            request = json.loads(await reader.readexactly(int(headers.get("content-length", 0))) or "{}")
            self.requests.append(request)
            self.headers.append(headers)
            reply = self._next(request)
            if isinstance(reply, Hang):
                await reader.read()
            else:
                writer.write(_http(reply if isinstance(reply, Status) else _completion(reply, request)))
                await writer.drain()
        writer.close()

    def _next(self, request):
        reply = self._script.popleft() if self._script else self._fallback
        if callable(reply):
            reply = reply(request)
        if reply is None:
            return self._embeddings(request["input"]) if "input" in request else Status(500)
        if isinstance(reply, dict):
            reply = json.dumps(reply)
        return Say(reply) if isinstance(reply, str) else reply

    def _embeddings(self, texts):
        """Bags of hashed words, so that texts which share words are close."""
        rows = [[0.0] * self.dimensions for _ in texts]
        for row, text in zip(rows, texts, strict=True):
            for word in text.lower().split():
                row[zlib.crc32(word.strip(".,?!").encode()) % self.dimensions] += 1
        data = [{"index": index, "embedding": row} for index, row in enumerate(rows)]
        return Status(200, {"data": data[::-1], "usage": {"prompt_tokens": USAGE["prompt_tokens"]}})


def _completion(say, request):
    envelope = {"usage": USAGE} | say.envelope
    calls = [
        {
            "id": f"call_{index}",
            "type": "function",
            "function": {"name": name, "arguments": given if isinstance(given, str) else json.dumps(given)},
            **say.call_fields,
        }
        for index, (name, given) in enumerate(say.calls)
    ]
    if not request.get("stream"):
        message = {"content": say.text, **say.fields} | ({"tool_calls": calls} if calls else {})
        return Status(200, {"choices": [{"message": message, "finish_reason": say.ending}], **envelope})
    deltas = [
        {name: piece}
        for name, value in (say.fields | {"content": say.text}).items()
        for piece in (_pieces(value) if isinstance(value, str) else [value])
    ]
    for index, call in enumerate(calls):
        parts = [call | {"function": {"name": call["function"]["name"]}}]
        parts += [{"function": {"arguments": piece}} for piece in _pieces(call["function"]["arguments"])]
        deltas += [{"tool_calls": [{"index": index, **part}]} for part in parts]
    events = [json.dumps({"choices": [{"delta": delta}]}) for delta in deltas]
    if say.ending:
        last = {"choices": [{"delta": {}, "finish_reason": say.ending}]}
        events += [json.dumps(last), json.dumps({"choices": [], **envelope}), "[DONE]"]
    body = "".join(f"data: {event}\n\n" for event in events)
    return Status(200, body, {"Content-Type": "text/event-stream"})


def _pieces(text):
    return [text[start : start + PIECE] for start in range(0, len(text), PIECE)]


def _http(status):
    body = (status.body if isinstance(status.body, str) else json.dumps(status.body or {})).encode()
    headers = {"Content-Type": "application/json", "Content-Length": len(body), "Connection": "close"}
    lines = [f"{name}: {value}\r\n" for name, value in (headers | status.headers).items()]
    return f"HTTP/1.1 {status.code} Scripted\r\n{''.join(lines)}\r\n".encode() + body


@pytest.fixture
async def llm(runtime, monkeypatch):
    """A scripted provider, which users may reach though it is on loopback."""
    monkeypatch.setattr(runtime.settings, "llm_allow_private", True)
    provider = ScriptedLlm()
    async with await asyncio.start_server(provider.handle, "127.0.0.1", 0) as server:
        provider.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
        yield provider
        for tenant in provider.tenants:
            await reset_provider(tenant)
