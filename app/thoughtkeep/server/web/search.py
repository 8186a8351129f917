"""Search: the whole page, and the results alone for search as you type."""

from collections import defaultdict
from typing import Any

from litestar import get
from litestar.di import NamedDependency
from pydantic import BaseModel

from thoughtkeep.core.fields import YEARS
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.recall.schemas import Query, Result
from thoughtkeep.memory.recall.search import recall
from thoughtkeep.memory.recall.weights import DEFAULT_THRESHOLD
from thoughtkeep.memory.thoughts.browse import ThoughtFilter, list_thoughts
from thoughtkeep.server.admission.access import CurrentTenant
from thoughtkeep.server.admission.queries import QueryModel
from thoughtkeep.server.web.highlight import has_every_word
from thoughtkeep.server.web.render import Page, PageRequest, page
from thoughtkeep.server.web.thoughts import filter_choices, successors_of

RESULTS = 20
# A signal that adds less than this is no reason worth giving.
LEAST_REASON = 0.05
# Recall's signals, under the reason that a person would give for them.
REASONS = {
    "meaning": ("meaning", "contrast", "closest", "gist", "topic"),
    "words": ("words", "window_words", "phrase", "keywords", "window_keywords", "cover", "identifier"),
    "time": ("time", "soon_after", "event", "recency"),
    "present": ("successor", "newest", "latest"),
    "thread": ("previous_meaning", "thread_meaning", "thread_words", "thread_keywords", "speaker"),
    "worth": ("salience", "importance", "confidence"),
}


class Search(BaseModel):
    """The form's fields. Recall checks them."""

    q: str = ""
    space: str | None = None
    category: str | None = None
    tag: str | None = None
    since: str | None = None
    until: str | None = None
    glance: bool = False
    """As while typing: answer fast, and count no result as used."""


@get("/search", dependencies={"asked": QueryModel(Search)})
async def search_page(request: PageRequest, tenant: CurrentTenant, asked: NamedDependency[Search]) -> Page:
    return page(request, "search.html", choices=await filter_choices(tenant), **await _results(tenant, asked))


@get("/search/results", dependencies={"asked": QueryModel(Search)})
async def search_results(request: PageRequest, tenant: CurrentTenant, asked: NamedDependency[Search]) -> Page:
    return page(request, "results.html", **await _results(tenant, asked))


def reasons(result: Result) -> list[tuple[str, float]]:
    """Each reason's share of what lifted a result, the largest first."""
    sums = defaultdict[str, float](float)
    for signal, lift in (result.signals or {}).items():
        # Recall treats a lone thought as a thread of one, whose signals only repeat its own.
        name = signal if result.thread else signal.removeprefix("thread_")
        sums[next((reason for reason, names in REASONS.items() if name in names), "other")] += lift
    lifts = {reason: lift for reason, lift in sums.items() if lift >= LEAST_REASON}
    return [
        (reason, lifts[reason] / sum(lifts.values())) for reason in sorted(lifts, key=lambda r: -lifts[r])
    ]


async def _results(tenant: Tenant, asked: Search) -> dict[str, Any]:
    shown: dict[str, Any] = {"asked": asked, "years": YEARS, "strong": None, "listed": None}
    if asked.q.strip():
        return shown | await _search(tenant, asked)
    if filters := asked.model_dump(exclude={"q", "glance"}, exclude_none=True):
        listed = await list_thoughts(tenant, ThoughtFilter(**filters))
        return shown | {
            "filters": filters,
            "listed": listed,
            "successors": await successors_of(tenant, listed.items),
        }
    return shown


async def _search(tenant: Tenant, asked: Search) -> dict[str, Any]:
    """Enter reranks and counts the good results as used. It keeps all that typing had shown."""
    glance = Query(
        query=asked.q,
        limit=min(RESULTS, tenant.settings.max_results),
        mode="fast",
        reinforce=False,
        all_spaces=asked.space is None,
        tags=[asked.tag] if asked.tag else [],
        explain=True,
        **asked.model_dump(include={"space", "category", "since", "until"}),
    )
    best = seen = await recall(tenant, glance)
    if not asked.glance:
        full = {"mode": "full", "reinforce": True, "threshold": DEFAULT_THRESHOLD}
        best = await recall(tenant, glance.model_copy(update=full))
    strong = {each.id: each for each in best.results if each.score >= DEFAULT_THRESHOLD}
    for each in seen.results:
        # Half a word scores low, though what begins with it is what was meant.
        if has_every_word(f"{each.title or ''} {each.passage}", asked.q, tenant.language):
            strong.setdefault(each.id, each)
    return {
        "strong": list(strong.values()),
        "weak": [each for each in seen.results if each.id not in strong],
        "degraded": best.degraded,
        "reasons": reasons,
        "successors": await successors_of(tenant, [*best.results, *seen.results]),
    }


routes = [search_page, search_results]
