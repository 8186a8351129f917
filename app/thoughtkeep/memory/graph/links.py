"""Links between thoughts. Each is linked to the earlier ones that are closest to it."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple
from uuid import UUID

from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.graph import projection
from thoughtkeep.memory.index.calibration import model_cosine
from thoughtkeep.memory.index.vectors import Neighbour, nearest_thoughts

Relation = Literal[
    "related", "leads_to", "motivates", "informs", "supports", "triggered_by", "recalls", "refines",
    "resolves", "clarifies", "emerges_from",
]  # fmt: skip

MOST_LINKS = 5
# Short notes lie close together for their style alone, so all but the closest must share a word too.
# Below CLOSE, two thoughts are linked only if they share an entity.
CLOSE = 0.45
CLOSEST = 0.65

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
    WHERE other.seq < own.seq AND (relation <> 'related' OR weight >= :closest OR EXISTS (
        SELECT entity_id FROM mention WHERE thought_id = near.thought_id
        INTERSECT SELECT entity_id FROM mention WHERE thought_id = near.neighbour_id
    ) OR weight >= :close AND EXISTS (
        SELECT term FROM posting WHERE thought_id = near.thought_id
        INTERSECT SELECT term FROM posting WHERE thought_id = near.neighbour_id))
) ranked WHERE rank <= :most
ON CONFLICT DO NOTHING
"""


class Closeness(NamedTuple):
    """`CLOSE` and `CLOSEST` on the scale of one embedding model."""

    close: float
    closest: float


async def closeness_for(tenant: Tenant) -> Closeness:
    """This may call the model, so hold no transaction."""
    return Closeness(await model_cosine(tenant, CLOSE), await model_cosine(tenant, CLOSEST))


async def link_thoughts(db: Db, tenant: Tenant, thought_ids: Sequence[UUID], closeness: Closeness) -> int:
    """Add the links that these thoughts lack, and return how many."""
    added = await store_links(db, await nearest_thoughts(db, tenant, thought_ids), {}, closeness)
    if added:
        await projection.project(db, thought_ids)
    return added


async def store_links(
    db: Db,
    nearest: Mapping[UUID, Sequence[Neighbour]],
    typed: Mapping[UUID, Mapping[UUID, str]],
    closeness: Closeness,
) -> int:
    """Link thoughts to those of their nearest that deserve it, and return how many links are new."""
    pairs = [(own, other) for own, others in nearest.items() for other in others]
    return await db.run(
        _LINK,
        own=[own for own, _ in pairs],
        others=[other.id for _, other in pairs],
        relations=[typed.get(own, {}).get(other.id, "related") for own, other in pairs],
        weights=[other.similarity for _, other in pairs],
        most=MOST_LINKS,
        **closeness._asdict(),
    )
