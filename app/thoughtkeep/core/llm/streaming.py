"""Streams one turn of a conversation, in which the model may call tools."""

import json
import time
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass

import httpx2

from thoughtkeep.core.llm.connection import BUSY_SECONDS, Json, LlmError, Refused, post, reported_error
from thoughtkeep.core.llm.dialects import dialect_of, remember_dialect
from thoughtkeep.core.llm.ledger import Meter, metered
from thoughtkeep.core.llm.providers import Provider, Purpose
from thoughtkeep.core.llm.replies import CallPart, Completion, TraceFilter
from thoughtkeep.core.tenant import Tenant

# A stream that keeps coming may last this many times the time-out for a whole reply.
STREAM_PATIENCE = 5


@dataclass
class ToolCall:
    """A call as the model wrote it: `arguments` should be JSON, but has not been checked."""

    name: str = ""
    arguments: str = ""


async def stream_turn(
    tenant: Tenant, provider: Provider, messages: Sequence[Json], tools: Sequence[Json], max_tokens: int
) -> AsyncGenerator[str | ToolCall]:
    """Yield the answer in pieces, without reasoning, and then its tool calls. Raises LlmError.

    `messages` and `tools` are in OpenAI's format. A model that takes no tools is asked without them.
    """
    dialect = dialect_of(provider)
    async with metered(tenant, provider, Purpose.CHAT) as meter:
        while True:
            request = {"messages": messages, **dialect.limits(max_tokens)}
            if tools and dialect.takes_tools:
                request["tools"] = tools
            if dialect.takes_stream_options:
                request["stream_options"] = {"include_usage": True}
            try:
                async with aclosing(_stream(provider, meter, request, tenant.settings.llm_timeout)) as parts:
                    async for part in parts:
                        yield part
            except Refused as refusal:
                dialect = dialect.after(refusal, request)
            else:
                remember_dialect(provider, dialect)
                return


async def _stream(
    provider: Provider, meter: Meter, request: Json, seconds: float
) -> AsyncGenerator[str | ToolCall]:
    answer, calls = TraceFilter(), dict[int, ToolCall]()
    usage, ending, received = None, None, 0
    deadline = time.monotonic() + seconds * STREAM_PATIENCE
    async with post(provider, "chat/completions", {**request, "stream": True}, seconds) as response:
        try:
            async for event in httpx2.EventSource(response):
                if event.data.startswith("[DONE]"):
                    break
                if time.monotonic() > deadline:
                    raise TimeoutError
                chunk = Completion.read(json.loads(event.data or "{}"))
                usage, ending = chunk.usage or usage, chunk.choice.finish_reason or ending
                delta = chunk.choice.delta
                received += len(delta.content or "")
                _gather(calls, delta.tool_calls or [])
                if text := answer.feed(delta.content or ""):
                    yield text
        finally:
            meter.add(usage, len(json.dumps(request)), received)
    if ending is None:
        raise LlmError("The provider's answer broke off. Ask again.", retry_after=BUSY_SECONDS)
    if ending == "error":
        raise reported_error()
    if ending == "length":
        raise LlmError("The answer reached its limit of tokens, and was cut off.", code="llm_bad_reply")
    for call in calls.values():
        yield call


def _gather(calls: dict[int, ToolCall], parts: list[CallPart]) -> None:
    for part in parts:
        # Some providers send each call whole, and do not number them.
        call = calls.setdefault(len(calls) if part.index is None else part.index, ToolCall())
        call.name = part.function.name or call.name
        arguments = part.function.arguments or ""
        call.arguments += arguments if isinstance(arguments, str) else json.dumps(arguments)
