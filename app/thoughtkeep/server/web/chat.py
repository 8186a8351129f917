"""The chat page."""

from uuid import UUID

from litestar import get
from litestar.params import FromPath, FromQuery
from markupsafe import Markup

from thoughtkeep.core.llm.gateway import Purpose, available
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.chat import conversations
from thoughtkeep.features.chat.citations import render_answer
from thoughtkeep.features.chat.schemas import Conversation
from thoughtkeep.server.admission.access import CurrentTenant
from thoughtkeep.server.web.render import Page, PageRequest, page


@get("/chat")
async def new_chat_page(
    request: PageRequest, tenant: CurrentTenant, cursor: FromQuery[str | None] = None
) -> Page:
    return await _chat(request, tenant, None, cursor)


@get("/chat/{id:uuid}")
async def chat_page(request: PageRequest, tenant: CurrentTenant, id: FromPath[UUID]) -> Page:
    return await _chat(request, tenant, await conversations.get_conversation(tenant, id), None)


async def _chat(
    request: PageRequest, tenant: Tenant, conversation: Conversation | None, cursor: str | None
) -> Page:
    return page(
        request,
        "chat.html",
        conversation=conversation,
        earlier=None if conversation else await conversations.list_conversations(tenant, cursor=cursor),
        has_llm=await available(tenant, Purpose.CHAT),
        rendered=lambda answer: Markup(render_answer(answer)),
    )


routes = [new_chat_page, chat_page]
