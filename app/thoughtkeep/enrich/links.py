"""Links between thoughts. Each is linked to the earlier ones that are closest to it."""

from collections.abc import Mapping, Sequence
from typing import Literal
from uuid import UUID

from thoughtkeep.index.vectors import Neighbour, nearest_thoughts
from thoughtkeep.store import graph
from thoughtkeep.store.database import Db
from thoughtkeep.tenant import Tenant

Relation = Literal[
    "related", "leads_to", "motivates", "informs", "supports", "triggered_by", "recalls", "refines",
    "resolves", "clarifies", "emerges_from",
]  # fmt: skip

MOST_LINKS = 5
# For the default model, texts on one topic lie above this. Below it, a link takes a shared entity too.
SAME_TOPIC = 0.85

# A thought that is being purged is passed over: its purge may be waiting for a lock that we hold.
_LINK = """
INSERT INTO thought_link (thought_id, neighbour_id, relation, weight)
SELECT thought_id, neighbour_id, relation, least(greatest(weight, 0), 1) FROM (
    SELECT near.*,
           row_number() OVER (PARTITION BY thought_id ORDER BY relation = 'related', weight DESC) AS rank
    FROM unnest(:own::uuid[], :others::uuid[], :relations::text[], :weights::real[])
             AS near (thought_id, neighbour_id, relation, weight),
         LATERAL (SELECT seq FROM thought WHERE id = near.thought_id FOR KEY SHARE SKIP LOCKED) own,
         LATERAL (SELECT seq FROM thought WHERE id = near.neighbour_id FOR KEY SHARE SKIP LOCKED) other
    WHERE other.seq < own.seq AND (relation <> 'related' OR weight >= :same_topic OR EXISTS (
        SELECT entity_id FROM mention WHERE thought_id = near.thought_id
        INTERSECT SELECT entity_id FROM mention WHERE thought_id = near.neighbour_id))
) ranked WHERE rank <= :most
ON CONFLICT DO NOTHING
"""


async def link_thoughts(db: Db, tenant: Tenant, thought_ids: Sequence[UUID]) -> int:
    """Add the links that these thoughts lack, and return how many."""
    added = await store_links(db, await nearest_thoughts(db, tenant, thought_ids), {})
    if added:
        await graph.project(db, thought_ids)
    return added


async def store_links(
    db: Db, nearest: Mapping[UUID, Sequence[Neighbour]], typed: Mapping[UUID, Mapping[UUID, str]]
) -> int:
    """Link thoughts to those of their nearest that deserve it, and return how many links are new."""
    pairs = [(own, other) for own, others in nearest.items() for other in others]
    return await db.run(
        _LINK,
        own=[own for own, _ in pairs],
        others=[other.id for _, other in pairs],
        relations=[typed.get(own, {}).get(other.id, "related") for own, other in pairs],
        weights=[other.similarity for _, other in pairs],
        same_topic=SAME_TOPIC,
        most=MOST_LINKS,
    )
