"""Reading entities. What only thoughts in the trash support is hidden, names included."""

from collections import defaultdict
from collections.abc import Sequence
from uuid import UUID

from thoughtkeep.core.errors import NotFound
from thoughtkeep.core.fields import Output
from thoughtkeep.core.runtime import FEW_ROWS
from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant


class Entity(Output):
    """A person, place or thing that thoughts mention."""

    id: UUID
    label: str
    type: str
    space_id: UUID
    aliases: list[str]
    """Its other names."""
    mentions: int
    """How many thoughts mention it."""


_LOAD = """
SELECT e.id, e.space_id, e.label, e.type, live.mentions, ARRAY(
    SELECT alias FROM entity_alias WHERE entity_id = e.id AND (given OR alias_key = ANY(live.alias_keys))
) AS aliases
FROM unnest(:ids::uuid[]) WITH ORDINALITY wanted (id, position),
     LATERAL (SELECT * FROM entity WHERE id = wanted.id OFFSET 0) e,
     LATERAL (
         SELECT count(*) AS mentions, array_agg(DISTINCT alias_key) AS alias_keys FROM mention m
         WHERE entity_id = e.id AND EXISTS (SELECT FROM live_thought WHERE id = m.thought_id OFFSET 0)
     ) live
WHERE e.pinned OR live.mentions > 0
ORDER BY position
"""
_LIVE_MENTION = """
    SELECT FROM mention m
    WHERE entity_id = e.id AND EXISTS (SELECT FROM live_thought WHERE id = m.thought_id OFFSET 0)
"""
_LABELS = f"""
SELECT e.id, e.label, ARRAY(
    SELECT alias FROM entity_alias a
    WHERE entity_id = e.id AND (given OR EXISTS ({_LIVE_MENTION} AND alias_key = a.alias_key OFFSET 0))
) AS aliases
FROM unnest(:ids::uuid[]) wanted (id), LATERAL (SELECT * FROM entity WHERE id = wanted.id OFFSET 0) e
WHERE e.pinned OR EXISTS ({_LIVE_MENTION} OFFSET 0)
"""


async def load_entities(db: Db, tenant: Tenant, ids: Sequence[UUID]) -> dict[UUID, Entity]:
    """Return the live ones among these entities, in the order given."""
    rows = await db.all(_LOAD, ids=list(dict.fromkeys(ids)))
    return await tenant.runtime.in_background_if(
        len(rows) > FEW_ROWS, lambda: {row.id: _entity(tenant, row) for row in rows}
    )


async def load_labels(db: Db, tenant: Tenant, ids: Sequence[UUID]) -> dict[UUID, str]:
    """Return the labels of the live ones, which spares counting their mentions."""
    rows = await db.all(_LABELS, ids=list(set(ids))) if ids else []
    return await tenant.runtime.in_background_if(
        len(rows) > FEW_ROWS, lambda: {row.id: _names(tenant, row)[0] for row in rows}
    )


async def load_entity(db: Db, tenant: Tenant, entity_id: UUID) -> Entity:
    """Return one live entity."""
    if entity := (await load_entities(db, tenant, [entity_id])).get(entity_id):
        return entity
    raise NotFound("No entity has that id. It may have been merged or deleted.", code="entity_not_found")


async def get_entity(tenant: Tenant, entity_id: UUID) -> Entity:
    """Return one live entity."""
    async with tenant.transaction() as db:
        return await load_entity(db, tenant, entity_id)


async def entities_of(db: Db, tenant: Tenant, thought_ids: Sequence[UUID]) -> dict[UUID, list[Entity]]:
    """Return the entities that each thought mentions."""
    rows = await db.all(
        "SELECT thought_id, entity_id FROM mention WHERE thought_id = ANY(:ids)", ids=list(thought_ids)
    )
    entities = await load_entities(db, tenant, [row.entity_id for row in rows])
    mentioned: dict[UUID, list[Entity]] = defaultdict(list)
    for row in rows:
        if row.entity_id in entities:
            mentioned[row.thought_id].append(entities[row.entity_id])
    return {id_: sorted(mentioned[id_], key=lambda entity: entity.label.casefold()) for id_ in thought_ids}


def _names(tenant: Tenant, row: Row) -> tuple[str, list[str]]:
    label, *names = (tenant.keys.unseal(name, "entity.label", row.id) for name in (row.label, *row.aliases))
    return label if label in names else max(names, key=len, default=label), names


def _entity(tenant: Tenant, row: Row) -> Entity:
    label, names = _names(tenant, row)
    return Entity(
        id=row.id,
        label=label,
        type=tenant.keys.unseal(row.type, "entity.type", row.id),
        space_id=row.space_id,
        aliases=sorted(name for name in names if name != label),
        mentions=row.mentions,
    )
