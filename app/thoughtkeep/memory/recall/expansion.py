"""Expansion through what enrichment and sleep precomputed: entities, communities and neighbours."""

from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.graph.mentions import entities_named
from thoughtkeep.memory.index.vectors import literal, model_key
from thoughtkeep.memory.recall.bounds import Scope
from thoughtkeep.memory.recall.meaning import Meaning

MOST_ENTITIES = 8
MOST_MENTIONS = 200  # An entity with more says little about any one of them.
COMMUNITIES = 3
FOLLOWED_HITS = 3
MOST_NEIGHBOURS = 5


class NamedEntity(NamedTuple):
    """An entity that the question names, with the thoughts that mention it, its top thoughts first."""

    centrality: float
    specificity: float
    thoughts: list[UUID]


class Route(NamedTuple):
    """The top thoughts of a community near the question, or one of its best hits, after its neighbours."""

    kind: str
    rank: int
    thoughts: list[UUID]


async def find_entities(db: Db, tenant: Tenant, text: str, scope: Scope) -> list[NamedEntity]:
    """The known entities that a question names. Until sleep has ranked one, it counts as middling."""
    ids = await entities_named(db, tenant, text, scope.space_ids)
    if not ids:
        return []
    rows = await db.all(
        f"""
        SELECT coalesce(centrality, 0), coalesce(specificity, 0.5),
            ARRAY(SELECT thought_id FROM entity_top_thought WHERE entity_id = named.id ORDER BY rank)
            || ARRAY(SELECT thought_id FROM mention WHERE entity_id = named.id LIMIT {MOST_MENTIONS})
        FROM unnest(:ids::uuid[]) named (id)
            LEFT JOIN LATERAL (SELECT * FROM entity_rank WHERE entity_id = named.id OFFSET 0) ranked ON true
        """,
        ids=ids[:MOST_ENTITIES],
    )
    return [NamedEntity._make(row) for row in rows]


async def find_routes(
    db: Db, tenant: Tenant, meaning: Meaning, hits: Sequence[UUID], scope: Scope
) -> list[Route]:
    """Route the question by the communities' summaries, and follow the links of its best hits."""
    rows = await db.all(
        f"""
        SELECT 'community', place,
            ARRAY(SELECT thought_id FROM community_bundle WHERE community_id = near.id ORDER BY rank)
        FROM unnest(ARRAY(
            SELECT community_id FROM (
                SELECT community_id FROM community_summary WHERE model = :model
                ORDER BY embedding <#> :vector::halfvec
            ) ranked, LATERAL (
                SELECT FROM community
                WHERE id = community_id AND level = 2 AND space_id = ANY(:space_ids) OFFSET 0
            ) leaf LIMIT {COMMUNITIES}
        )) WITH ORDINALITY near (id, place)
        UNION ALL
        SELECT 'neighbour', place, ARRAY(
            SELECT neighbour_id FROM neighbour WHERE thought_id = hit.id
            ORDER BY weight DESC LIMIT {MOST_NEIGHBOURS}
        ) || hit.id
        FROM unnest(:hits::uuid[]) WITH ORDINALITY hit (id, place)
        """,
        model=model_key(tenant),
        vector=literal(meaning.vector),
        space_ids=scope.space_ids,
        hits=list(hits[:FOLLOWED_HITS]),
    )
    return [Route._make(row) for row in rows]
