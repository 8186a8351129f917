"""Streams one turn of a conversation, in which the model may call tools."""

import json
import time
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass

import httpx2

from thoughtkeep.core.llm.connection import BUSY_SECONDS, Json, LlmError
from thoughtkeep.core.llm.cut_prompts import refuse_cut_prompt
from thoughtkeep.core.llm.deltas import whole_message
from thoughtkeep.core.llm.dialects import make_room, post_chat
from thoughtkeep.core.llm.ledger import Meter, metered
from thoughtkeep.core.llm.providers import Provider, Purpose
from thoughtkeep.core.llm.replies import Completion, TraceFilter, check_ending
from thoughtkeep.core.tenant import Tenant

# A stream that keeps coming may last this many times the time-out for a whole reply.
STREAM_PATIENCE = 5
STREAMED: Json = {"stream": True, "stream_options": {"include_usage": True}}


@dataclass(frozen=True)
class ToolCall:
    """A call as the model wrote it: `arguments` should be JSON, but has not been checked."""

    id: str
    name: str
    arguments: str


@dataclass(frozen=True)
class Said:
    """The model's whole turn. `message` goes back to it as it is."""

    message: Json

    @property
    def calls(self) -> list[ToolCall]:
        return [
            ToolCall(each["id"], each["function"]["name"], each["function"]["arguments"])
            for each in self.message.get("tool_calls", ())
        ]


class NoTools:
    """The model takes no tools, so it was asked without them."""


async def stream_turn(
    tenant: Tenant, provider: Provider, messages: Sequence[Json], tools: Sequence[Json], max_tokens: int
) -> AsyncGenerator[NoTools | str | Said]:
    """Yield the answer in pieces, without reasoning, and then the whole turn. Raises LlmError.

    `messages` and `tools` are in OpenAI's format.
    """
    wanted = {"messages": messages, "max_tokens": max_tokens, "temperature": 0, **STREAMED}
    wanted |= {"tools": tools} if tools else {}
    async with metered(tenant, provider, Purpose.CHAT) as meter:
        while True:
            answer, deltas, ending, answered, reasoned = TraceFilter(), list[Json](), None, False, False
            async with (
                post_chat(provider, wanted, tenant.settings.llm_timeout) as (response, request),
                aclosing(read_chunks(tenant, meter, request, response)) as chunks,
            ):
                if tools and "tools" not in request:
                    yield NoTools()
                async for _, chunk in chunks:
                    ending, reasoned = chunk.choice.finish_reason or ending, reasoned or chunk.reasoned
                    deltas.append(chunk.choice.delta.model_dump(exclude_unset=True))
                    if text := answer.feed(chunk.choice.delta.content or ""):
                        answered = True
                        yield text
                said = Said(await tenant.runtime.in_background(whole_message, deltas))
            # A model that spends all its tokens and says nothing was reasoning, though it may not show it.
            spent = ending == "length" and not answered
            if not ((reasoned or spent) and make_room(provider, wanted, request) and spent):
                break
        check_ending(ending, empty=not (answered or said.calls))
    yield said


async def read_chunks(
    tenant: Tenant, meter: Meter, request: Json, response: httpx2.Response
) -> AsyncGenerator[tuple[Json, Completion]]:
    """Each chunk, as it came and as it was read. Raises if the stream broke off, or the prompt was cut."""
    counted, ended, received = None, False, 0
    deadline = time.monotonic() + tenant.settings.llm_timeout * STREAM_PATIENCE
    try:
        async for event in httpx2.EventSource(response):
            if event.data.startswith("[DONE]"):
                break
            if time.monotonic() > deadline:
                raise TimeoutError
            if event.data:
                chunk = Completion.read(body := json.loads(event.data))
                counted, ended = chunk if chunk.usage else counted, ended or bool(chunk.choice.finish_reason)
                received += len(chunk.choice.delta.content or "")
                yield body, chunk
    finally:
        meter.add(counted.usage if counted else None, len(response.request.content), received)
    if not ended:
        raise LlmError("The provider's answer broke off. Ask again.", retry_after=BUSY_SECONDS)
    await refuse_cut_prompt(tenant, request, counted)
