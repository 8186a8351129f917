"""Keep a link, and ask for a page."""

from uuid import UUID

from litestar import Response, post
from litestar.openapi import ResponseSpec
from litestar.params import FromPath, JSONBody

from thoughtkeep.features.links.keep import Fetch, NewLink, ask_for_page, keep_link
from thoughtkeep.memory.thoughts.schemas import Thought
from thoughtkeep.server.admission.access import EDITS, WRITES, CurrentTenant


@post(
    "/api/links",
    opt=WRITES,
    responses={200: ResponseSpec(Thought, description="It was kept before.", generate_examples=False)},
)
async def capture_link(tenant: CurrentTenant, data: JSONBody[NewLink]) -> Response[Thought]:
    """Keep a link as a thought. Its page is fetched and read in the background.

    A repeated `client_id` gives 200 and the same thought.
    """
    captured = await keep_link(tenant, data)
    return Response(captured.thought, status_code=201 if captured.created else 200)


@post("/api/thoughts/{id:uuid}/fetch", opt=EDITS, status_code=202)
async def fetch_page(
    tenant: CurrentTenant, id: FromPath[UUID], data: JSONBody[Fetch | None] = None
) -> Thought:
    """Fetch the page of an address that a thought mentions, or try its link again.

    The reply is the thought that will hold the page. For a note, a file or a second page, that is a new one.
    """
    return await ask_for_page(tenant, id, data or Fetch())


routes = [capture_link, fetch_page]
