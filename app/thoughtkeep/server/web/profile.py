"""The profile, a topic's history, and choosing what outdates a thought."""

from typing import get_args
from uuid import UUID

from litestar import get
from litestar.params import FromPath, FromQuery

from thoughtkeep.memory.facts.profile import State, When, get_profile, get_topic_history
from thoughtkeep.memory.facts.topics import PROFILE_TOPICS
from thoughtkeep.memory.facts.verdicts import list_doubts
from thoughtkeep.memory.recall.schemas import Query
from thoughtkeep.memory.recall.search import recall
from thoughtkeep.memory.spaces.spaces import exact_name
from thoughtkeep.memory.thoughts.read import get_thought
from thoughtkeep.server.admission.access import CurrentTenant
from thoughtkeep.server.web.render import Page, PageRequest, page

CANDIDATES = 8
_QUERY_LENGTH = 300


@get("/profile")
async def profile_page(request: PageRequest, tenant: CurrentTenant) -> Page:
    profile = await get_profile(tenant, When(), get_args(State))
    return page(request, "profile.html", lines=profile.items, doubts=(await list_doubts(tenant)).items)


@get("/profile/{topic:str}")
async def topic_page(request: PageRequest, tenant: CurrentTenant, topic: FromPath[str]) -> Page:
    history = await get_topic_history(tenant, topic, When())
    return page(request, "topic.html", topic=topic, lines=history.items, topics=list(PROFILE_TOPICS))


@get("/thoughts/{id:uuid}/outdated")
async def outdated_page(
    request: PageRequest, tenant: CurrentTenant, id: FromPath[UUID], q: FromQuery[str] = ""
) -> Page:
    """Offers the later thoughts that are most like this one, or like the words that were typed."""
    thought = await get_thought(tenant, id)
    query = Query(
        query=q.strip() or thought.text.strip()[:_QUERY_LENGTH] or thought.title or "?",
        limit=min(CANDIDATES + 1, tenant.settings.max_results),
        mode="fast",
        reinforce=False,
        space=await exact_name(tenant, thought.space),
        since=thought.captured_at,
    )
    recalled = await recall(tenant, query)
    later = [each for each in recalled.results if each.id != id and each.space_id == thought.space_id]
    return page(request, "outdated.html", thought=thought, q=q, later=later, degraded=recalled.degraded)


routes = [profile_page, topic_page, outdated_page]
