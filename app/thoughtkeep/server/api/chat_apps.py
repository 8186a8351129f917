"""OpenAI's two routes that a chat app needs. Their format is OpenAI's, so our OpenAPI document omits them."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

from litestar import Response, get, post
from litestar.params import JSONBody
from litestar.response import Stream

from thoughtkeep.core.llm.connection import Json, well_formed
from thoughtkeep.features.chat_apps.complete import ChatRequest, chat_provider, complete, complete_in_chunks
from thoughtkeep.server.admission.access import READS, CurrentTenant
from thoughtkeep.server.admission.problems import as_openai_error, as_problem


@get("/v1/models", opt=READS, include_in_schema=False)
async def list_models(tenant: CurrentTenant) -> Json:
    """The one model that answers, whichever a request names."""
    model = {"id": (await chat_provider(tenant)).model, "object": "model", "created": 0}
    return {"object": "list", "data": [model | {"owned_by": "thoughtkeep"}]}


@post("/v1/chat/completions", opt=READS, status_code=200, include_in_schema=False)
async def complete_chat(tenant: CurrentTenant, data: JSONBody[ChatRequest]) -> Response[Any]:
    """Ask your LLM, with your memory. With a key that writes, what you say of lasting things is kept."""
    if not data.stream:
        return Response(well_formed(await complete(tenant, data)), media_type="application/json")
    chunks = complete_in_chunks(tenant, data)
    first = await anext(chunks)  # Until it has come, a failure can still have its HTTP status.
    return Stream(_events(first, chunks), media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})


async def _events(first: Json, rest: AsyncGenerator[Json]) -> AsyncGenerator[bytes]:
    async with aclosing(rest):
        yield _event(first)
        try:
            async for chunk in rest:
                yield _event(chunk)
        except Exception as error:
            yield _event(as_openai_error(as_problem(error))[1])
    yield b"data: [DONE]\n\n"


def _event(data: Json) -> bytes:
    return b"data: %b\n\n" % well_formed(data)


routes = [list_models, complete_chat]
