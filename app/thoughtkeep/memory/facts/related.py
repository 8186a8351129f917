"""The earlier thoughts that a new one may outdate or repeat, found before the worker has read it."""

import asyncio
import logging
from uuid import UUID

from thoughtkeep.core.fields import Output
from thoughtkeep.core.inference.gist import Gist, GistModel, Traits
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.memory.enrich.one_liner import clipped
from thoughtkeep.memory.index.gists import gists_of, open_traits
from thoughtkeep.memory.index.vectors import VectorSet, has_index, literal, nearest_passages
from thoughtkeep.memory.thoughts.schemas import Thought

log = logging.getLogger(__name__)

MOST_RELATED = 3
SECONDS = 2
# Either cosine will do: the slots' for another value of one fact, the gists' for the same in other words.
LEAST_SLOT = 0.4
LEAST_GIST = 0.7
_NEAREST = 20
# What came a moment ago has no gist yet, so this many of the newest thoughts are read on the spot.
_NEWEST = 3
_READ_LENGTH = 600

_CANDIDATE = """
    SELECT id, text FROM live_thought t WHERE id = found.id AND id <> :id AND space_id = :space_id
        AND captured_at <= :captured_at AND form <> 'note'
        AND NOT EXISTS (SELECT FROM live_succession WHERE earlier_id = t.id AND later_id <> :id AND holds)
    OFFSET 0
"""


class Related(Output):
    id: UUID
    snippet: str


async def related_to(tenant: Tenant, thought: Thought) -> list[Related] | None:
    """The likeliest first. None if they could not be looked for, which must not fail a committed capture."""
    gists, model = gists_of(tenant), tenant.runtime.models.gist_model(tenant.language)
    if not (gists and tenant.grant.allows(Scope.READ)):
        return []
    try:
        async with asyncio.timeout(SECONDS):
            return await _find(tenant, model, gists, thought) if model else None
    except Exception as error:
        log.warning("Related thoughts were not looked for: %s", type(error).__name__)
        return None


async def _find(tenant: Tenant, model: GistModel, gists: VectorSet, thought: Thought) -> list[Related]:
    own = await tenant.runtime.in_background(model.of_question, thought.text[:_READ_LENGTH])
    place = {"id": thought.id, "space_id": thought.space_id, "captured_at": thought.captured_at}
    async with tenant.transaction() as db:
        unread = await db.all(
            f"""
            SELECT t.* FROM (SELECT id FROM thought ORDER BY captured_at DESC LIMIT {_NEWEST + 1}) found,
                LATERAL ({_CANDIDATE}) t
            WHERE NOT EXISTS (SELECT FROM gist WHERE thought_id = t.id OFFSET 0)
            """,
            **place,
        )
        indexed, size = await has_index(db, gists), len(own.vector)
        async with nearest_passages(db, tenant, gists, ":vector::halfvec", size, indexed=indexed) as nearest:
            near = await db.all(
                f"""
                SELECT t.*, similarity, traits FROM ({nearest}) found (id, similarity),
                    LATERAL ({_CANDIDATE}) t,
                    LATERAL (SELECT traits FROM gist WHERE thought_id = t.id AND whole OFFSET 0) read
                LIMIT {_NEAREST}
                """,
                vector=literal(tenant.keys.rotate(own.vector)),
                **place,
            )

    def choose() -> list[Related]:
        texts = {row.id: tenant.keys.unseal(row.text, "thought.text", row.id) for row in (*unread, *near)}
        leads = {row.id: _lead(own, row.similarity, open_traits(tenant, row.id, row.traits)) for row in near}
        for row in unread:
            gist = model.of_question(texts[row.id][:_READ_LENGTH])
            leads[row.id] = _lead(own, float(own.vector @ gist.vector), gist.traits)
        best = sorted((each for each in leads if leads[each] >= 0), key=lambda each: -leads[each])
        return [Related(id=each, snippet=clipped(texts[each])) for each in best[:MOST_RELATED]]

    return await tenant.runtime.in_background(choose)


def _lead(own: Gist, cosine: float, traits: Traits) -> float:
    return max(cosine - LEAST_GIST, float(own.traits.slot @ traits.slot) - LEAST_SLOT)
