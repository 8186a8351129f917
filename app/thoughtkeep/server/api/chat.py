"""Ask the memory, decide on what the model wants to change, and keep or erase conversations."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Annotated
from uuid import UUID

from litestar import delete, get, post
from litestar.params import FromPath, FromQuery, JSONBody, QueryParameter
from litestar.response import Stream

from thoughtkeep.core.fields import Page
from thoughtkeep.features.chat import conversations, tool_calls
from thoughtkeep.features.chat.answer import ask_memory
from thoughtkeep.features.chat.schemas import ChatEvent, Conversation, ConversationSummary, Exchange, Question
from thoughtkeep.memory.enrich.progress import NDJSON
from thoughtkeep.server.admission.access import EDITS_ACCOUNT, READS_ACCOUNT, CurrentTenant


@post("/api/chat", opt=EDITS_ACCOUNT, status_code=200, media_type=NDJSON)
async def ask_chat(tenant: CurrentTenant, data: JSONBody[Question]) -> Stream:
    """Ask a question. The answer streams as lines of JSON, the last of which holds all of it."""
    events = await ask_memory(tenant, data)
    return Stream(_lines(events), media_type=NDJSON, headers={"X-Accel-Buffering": "no"})


@post("/api/exchanges/{id:uuid}/actions/{number:int}", opt=EDITS_ACCOUNT, status_code=200)
async def decide_action(
    tenant: CurrentTenant, id: FromPath[UUID], number: FromPath[int], data: JSONBody[tool_calls.Decision]
) -> Exchange:
    """Confirm or decline a change that the model asked for. Actions are numbered from 1."""
    return await tool_calls.decide(tenant, id, number, data)


@get("/api/conversations", opt=READS_ACCOUNT)
async def list_conversations(
    tenant: CurrentTenant,
    limit: Annotated[int | None, QueryParameter(ge=1)] = None,
    cursor: FromQuery[str | None] = None,
) -> Page[ConversationSummary]:
    """List conversations, the latest used first."""
    return await conversations.list_conversations(tenant, limit, cursor)


@get("/api/conversations/{id:uuid}", opt=READS_ACCOUNT)
async def get_conversation(tenant: CurrentTenant, id: FromPath[UUID]) -> Conversation:
    """Read a conversation."""
    return await conversations.get_conversation(tenant, id)


@delete("/api/conversations/{id:uuid}", opt=EDITS_ACCOUNT)
async def delete_conversation(tenant: CurrentTenant, id: FromPath[UUID]) -> None:
    """Erase a conversation for good."""
    await conversations.delete_conversation(tenant, id)


async def _lines(events: AsyncGenerator[ChatEvent]) -> AsyncGenerator[str]:
    async with aclosing(events):
        async for event in events:
            yield event.model_dump_json() + "\n"


routes = [ask_chat, decide_action, list_conversations, get_conversation, delete_conversation]
