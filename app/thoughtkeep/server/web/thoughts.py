"""Browsing thoughts, and one thought's page."""

from collections.abc import Iterable
from typing import Annotated, Any
from uuid import UUID

from litestar import get
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery, QueryParameter

from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.files.contents import get_contents
from thoughtkeep.memory.enrich.understanding import understand
from thoughtkeep.memory.facts.verdicts import list_doubts
from thoughtkeep.memory.ontology.kinds import category_names
from thoughtkeep.memory.spaces.spaces import list_spaces
from thoughtkeep.memory.thoughts.browse import ThoughtFilter, list_tags, list_thoughts
from thoughtkeep.memory.thoughts.read import get_history, get_thought, load_thoughts
from thoughtkeep.memory.thoughts.schemas import Thought
from thoughtkeep.server.admission.access import CurrentTenant
from thoughtkeep.server.admission.queries import QueryModel
from thoughtkeep.server.web.render import Page, PageRequest, page

TAGS_OFFERED = 60


async def filter_choices(tenant: Tenant) -> dict[str, Any]:
    """What the `filters` macro offers."""
    async with tenant.transaction() as db:
        categories = sorted(await category_names(db, tenant))
    return {
        "categories": categories,
        "tags": [each.tag for each in await list_tags(tenant, TAGS_OFFERED)],
        "spaces": [each.name for each in await list_spaces(tenant)],
    }


async def successors_of(tenant: Tenant, thoughts: Iterable[Thought]) -> dict[UUID, Thought]:
    """As `successors` in a page's context, this has a list say what outdated each thought."""
    if not (ids := [each.outdated_by for each in thoughts if each.outdated_by]):
        return {}
    async with tenant.transaction() as db:
        return await load_thoughts(db, tenant, ids)


@get("/thoughts", dependencies={"wanted": QueryModel(ThoughtFilter)})
async def browse_page(
    request: PageRequest, tenant: CurrentTenant, wanted: NamedDependency[ThoughtFilter]
) -> Page:
    thoughts = await list_thoughts(tenant, wanted)
    return page(
        request,
        "thoughts.html",
        wanted=wanted,
        filters=wanted.model_dump(mode="json", exclude_defaults=True, exclude={"cursor"}),
        thoughts=thoughts,
        successors=await successors_of(tenant, thoughts.items),
        choices=await filter_choices(tenant),
    )


@get("/thoughts/{id:uuid}")
async def thought_page(
    request: PageRequest,
    tenant: CurrentTenant,
    id: FromPath[UUID],
    cursor: FromQuery[str | None] = None,
    section: Annotated[int, QueryParameter(ge=1)] = 1,
) -> Page:
    thought = await get_thought(tenant, id)
    understanding = await understand(tenant, id)
    async with tenant.transaction() as db:
        neighbours = await load_thoughts(db, tenant, [link.thought_id for link in understanding.links])
        categories = sorted(await category_names(db, tenant))
    return page(
        request,
        "thought.html",
        thought=thought,
        contents=await get_contents(tenant, id, section) if thought.file else None,
        history=await get_history(tenant, id, cursor=cursor),
        understanding=understanding,
        neighbours=neighbours,
        successor=next(iter((await successors_of(tenant, [thought])).values()), None),
        report=await get_thought(tenant, thought.finished_by) if thought.finished_by else None,
        doubts=(await list_doubts(tenant, id)).items,
        categories=categories,
    )


routes = [browse_page, thought_page]
