"""Passes a chat app's request on to the provider, and its reply back, with every field that they have."""

import asyncio
import json
from collections.abc import AsyncGenerator
from contextlib import aclosing

from thoughtkeep.core.llm.connection import Json
from thoughtkeep.core.llm.cut_prompts import refuse_cut_prompt
from thoughtkeep.core.llm.dialects import post_chat
from thoughtkeep.core.llm.ledger import metered
from thoughtkeep.core.llm.providers import Provider, Purpose
from thoughtkeep.core.llm.replies import Completion
from thoughtkeep.core.llm.streaming import STREAMED, read_chunks
from thoughtkeep.core.tenant import Tenant

# Whoever set the provider chose the model, and pays for it. OpenRouter takes others under `models`.
_NOT_PASSED_ON = ("model", "models", "stream", "stream_options")


async def relay(tenant: Tenant, provider: Provider, given: Json) -> Json:
    """The whole reply. Raises LlmError."""
    seconds = tenant.settings.llm_timeout
    deadline = asyncio.get_running_loop().time() + seconds
    async with metered(tenant, provider, Purpose.CHAT) as meter:
        async with post_chat(provider, _passed(given), seconds, deadline, ours=False) as (response, request):
            body: Json = json.loads(await response.aread())
            reply = Completion.read(body)
        meter.add(reply.usage, len(response.request.content), len(reply.choice.message.content or ""))
        await refuse_cut_prompt(tenant, request, reply)
    return body


async def relay_stream(tenant: Tenant, provider: Provider, given: Json) -> AsyncGenerator[Json]:
    """The reply's chunks. Raises LlmError."""
    wants_usage = (given.get("stream_options") or {}).get("include_usage")
    reply = post_chat(provider, _passed(given) | STREAMED, tenant.settings.llm_timeout, ours=False)
    async with (
        metered(tenant, provider, Purpose.CHAT) as meter,
        reply as (response, request),
        aclosing(read_chunks(tenant, meter, request, response)) as chunks,
    ):
        async for body, chunk in chunks:
            # The ledger needs the count, but an app that did not ask for it expects a choice in each chunk.
            if chunk.choices or wants_usage:
                yield body


def _passed(given: Json) -> Json:
    return {name: value for name, value in given.items() if name not in _NOT_PASSED_ON}
