"""The pages that show a whole memory: timeline, entities, communities, graph, map and usage."""

from collections import defaultdict
from typing import Any, get_args
from uuid import UUID

from litestar import get
from litestar.di import NamedDependency
from litestar.params import FromPath

from thoughtkeep.features.explore.directory import DirectoryFilter, get_directory, get_profile
from thoughtkeep.features.explore.drawing import Subject, draw
from thoughtkeep.features.explore.memory_map import MapRequest
from thoughtkeep.features.explore.timeline import Window, count_months, get_timeline
from thoughtkeep.features.usage.activity import Kind
from thoughtkeep.features.usage.summary import Period, get_usage
from thoughtkeep.memory.graph.neighbourhood import neighbourhood
from thoughtkeep.memory.sleep.communities import CommunityFilter, get_community, list_communities
from thoughtkeep.memory.spaces.spaces import list_spaces
from thoughtkeep.memory.thoughts.status import get_status
from thoughtkeep.server.admission.access import CurrentTenant
from thoughtkeep.server.admission.queries import QueryModel
from thoughtkeep.server.web.charts import stacked_bars
from thoughtkeep.server.web.filters import tone
from thoughtkeep.server.web.render import Page, PageRequest, page


@get("/timeline", dependencies={"window": QueryModel(Window)})
async def timeline_page(request: PageRequest, tenant: CurrentTenant, window: NamedDependency[Window]) -> Page:
    timeline = await get_timeline(tenant, window)
    months = await count_months(tenant, timeline.days[0].date if timeline.days else None)
    return page(request, "explore/timeline.html", window=window, timeline=timeline, months=months)


@get("/entities", dependencies={"wanted": QueryModel(DirectoryFilter)})
async def entities_page(
    request: PageRequest, tenant: CurrentTenant, wanted: NamedDependency[DirectoryFilter]
) -> Page:
    return page(
        request, "explore/entities.html", wanted=wanted, directory=await get_directory(tenant, wanted)
    )


@get("/entities/{entity_id:uuid}")
async def entity_page(request: PageRequest, tenant: CurrentTenant, entity_id: FromPath[UUID]) -> Page:
    around = await neighbourhood(tenant, entity_id)
    return page(request, "explore/entity.html", around=around, profile=await get_profile(tenant, around))


@get("/communities")
async def communities_page(request: PageRequest, tenant: CurrentTenant) -> Page:
    spaces = defaultdict(list)
    for community in await list_communities(tenant, CommunityFilter()):
        spaces[community.space].append(community)
    return page(request, "explore/communities.html", spaces=list(spaces.items()))


@get("/communities/{community_id:uuid}")
async def community_page(request: PageRequest, tenant: CurrentTenant, community_id: FromPath[UUID]) -> Page:
    return page(request, "explore/community.html", community=await get_community(tenant, community_id))


@get("/graph", dependencies={"wanted": QueryModel(Subject)})
async def graph_page(request: PageRequest, tenant: CurrentTenant, wanted: NamedDependency[Subject]) -> Page:
    return page(request, "explore/graph.html", wanted=wanted, spaces=await list_spaces(tenant))


@get("/graph/drawing", dependencies={"wanted": QueryModel(Subject)})
async def graph_drawing(tenant: CurrentTenant, wanted: NamedDependency[Subject]) -> dict[str, Any]:
    """The drawing, with the colour that each type has on the other pages."""
    drawing = await draw(tenant, wanted)
    tones = {node.type: tone(node.type) for node in drawing.nodes if node.type}
    return drawing.model_dump(mode="json") | {"tones": tones}


@get("/map", dependencies={"wanted": QueryModel(MapRequest)})
async def map_page(request: PageRequest, tenant: CurrentTenant, wanted: NamedDependency[MapRequest]) -> Page:
    missing = (await get_status(tenant, ())).pending_embedding
    return page(request, "explore/map.html", wanted=wanted, spaces=await list_spaces(tenant), missing=missing)


@get("/usage", dependencies={"period": QueryModel(Period)})
async def usage_page(request: PageRequest, tenant: CurrentTenant, period: NamedDependency[Period]) -> Page:
    usage = await get_usage(tenant, period)
    purposes = sorted({purpose for day in usage.spend for purpose in day.tokens})
    return page(
        request,
        "explore/usage.html",
        period=period,
        usage=usage,
        purposes=purposes,
        operations=stacked_bars([hour.calls for hour in usage.hours], get_args(Kind)),
        tokens=stacked_bars([day.tokens for day in usage.spend], purposes),
        cost=stacked_bars([day.cost for day in usage.spend], purposes),
    )


routes = [
    timeline_page,
    entities_page,
    entity_page,
    communities_page,
    community_page,
    graph_page,
    graph_drawing,
    map_page,
    usage_page,
]
