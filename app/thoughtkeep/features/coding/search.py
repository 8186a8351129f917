"""Recall for a coding agent: the same engine, over repositories, with a mix of types."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Annotated
from uuid import UUID

from pydantic import Field, StringConstraints

from thoughtkeep.core.fields import Input, Output, Tags
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.coding.linked_repos import load_links
from thoughtkeep.features.coding.memories import Memory, memory_of
from thoughtkeep.features.coding.repository import (
    GivenType,
    MemoryType,
    all_repositories,
    find_repository,
    type_of,
)
from thoughtkeep.memory.ontology.decay import salience_after_hit
from thoughtkeep.memory.recall.schemas import Query, Result
from thoughtkeep.memory.recall.search import recall
from thoughtkeep.memory.recall.weights import DEFAULT_THRESHOLD, LAYER_FACTOR
from thoughtkeep.memory.spaces.layers import load_layers
from thoughtkeep.memory.spaces.spaces import Space, as_repository
from thoughtkeep.memory.thoughts.browse import page_size
from thoughtkeep.memory.thoughts.use import count_hits

SHARES: dict[MemoryType, float] = {"insight": 0.40, "observation": 0.25, "procedure": 0.20, "heuristic": 0.15}
# A type that has had its share yields a place only to a match that is nearly as good.
CLOSE_ENOUGH = 0.9
UNLINKED_FACTOR = 0.7
CANDIDATES_A_RESULT = 3
STALE_AFTER = timedelta(days=7)
LONGEST_CONTENT = 5_000


class Search(Input):
    query: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    """A question, or a few words: names of files and symbols work well."""
    type: GivenType | None = None
    tags: Tags = Field([])
    """A result has all of these."""
    limit: int = Field(10, ge=1)
    include_expired: bool = False
    cross_repo: bool = False
    """Also search your other repositories. The personal space is never among them."""


class Match(Memory):
    score: float
    layer: str | None
    """Set if it is from a pack, a shared space or another repository, and so read-only here."""
    warning: str | None


class Matches(Output):
    results: list[Match]
    degraded: list[str]


async def search_memories(tenant: Tenant, repo: str, search: Search) -> Matches:
    """The best matches of a repository, its layers and, if asked, the other repositories."""
    limit = page_size(tenant.settings, search.limit)
    async with tenant.transaction() as db:
        space = await find_repository(db, tenant, repo)
        factors = await _factors(db, tenant, space, cross_repo=search.cross_repo)
    query = Query(
        query=search.query,
        space=space.name if space else as_repository(repo),
        spaces=[name for name, _ in factors.values()],
        category=search.type,
        tags=search.tags,
        include_expired=search.include_expired,
        limit=min(CANDIDATES_A_RESULT * limit, tenant.settings.max_results),
        threshold=DEFAULT_THRESHOLD,
        reinforce=False,
    )
    recalled = await recall(tenant, query)
    # Another repository's layers are its own affair: one of them could be the personal space.
    found = [
        result.model_copy(update={"score": round(result.score * factors[result.space_id][1], 4)})
        for result in recalled.results
        if result.space_id in factors
    ]
    chosen = mix_types(sorted(found, key=lambda result: -result.score), limit)
    last_used = await _use(tenant, chosen) if chosen else {}
    results = [_match(result, space, last_used.get(result.id)) for result in chosen]
    return Matches(results=results, degraded=recalled.degraded)


def mix_types(ranked: Sequence[Result], limit: int) -> list[Result]:
    """The best `limit`, in their order, leaning towards each type's share where scores are close."""
    waiting = dict(enumerate(ranked))
    taken: Counter[MemoryType] = Counter()

    def claim(place: int) -> float:
        name = type_of(ranked[place].category)
        return ranked[place].score * (1 if taken[name] < SHARES[name] * limit else CLOSE_ENOUGH)

    while waiting and taken.total() < limit:
        taken[type_of(waiting.pop(max(waiting, key=claim)).category)] += 1
    return [result for place, result in enumerate(ranked) if place not in waiting]


async def _factors(
    db: Db, tenant: Tenant, space: Space | None, *, cross_repo: bool
) -> dict[UUID, tuple[str, float]]:
    """The name of each space to search, and what its scores are multiplied by."""
    others = await all_repositories(db, tenant) if cross_repo else []
    factors = {other.id: (other.name, UNLINKED_FACTOR) for other in others}
    if space:
        near = [layer.space for layer in await load_layers(db, tenant, space.id)]
        near += [link.target for link in await load_links(db, tenant, space.id)] if cross_repo else []
        factors |= {each.id: (each.name, LAYER_FACTOR) for each in near} | {space.id: (space.name, 1)}
    return factors


async def _use(tenant: Tenant, results: Sequence[Result]) -> dict[UUID, datetime]:
    """Count the results as used, and give when each was used before."""
    now = datetime.now(UTC)
    async with tenant.transaction() as db:
        rows = await db.all(
            """
            SELECT t.id, t.captured_at, u.salience, u.last_used_at
            FROM thought t LEFT JOIN thought_use u ON u.thought_id = t.id WHERE t.id = ANY(:ids)
            """,
            ids=[result.id for result in results],
        )
        saliences = {
            row.id: salience_after_hit(
                row.salience, captured_at=row.captured_at, last_used_at=row.last_used_at, now=now
            )
            for row in rows
        }
        await count_hits(db, saliences)
    return {row.id: row.last_used_at for row in rows if row.last_used_at}


def _match(result: Result, space: Space | None, last_used: datetime | None) -> Match:
    idle = datetime.now(UTC) - (last_used or result.captured_at)
    warning = None
    if result.outdated_by:
        warning = f"A newer memory, {result.outdated_by}, may have replaced this."
    elif idle > STALE_AFTER:
        warning = f"Unused for {idle.days} days, so it may be stale. Check it before you rely on it."
    memory = memory_of(result)
    if len(memory.content) > LONGEST_CONTENT:
        memory.content = f"… {result.passage} …"
    layer = None if space and result.space_id == space.id else result.space
    return Match(**vars(memory), score=result.score, layer=layer, warning=warning)
