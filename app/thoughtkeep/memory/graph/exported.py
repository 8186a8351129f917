"""The entities and times that the user made, corrected or deleted. An import derives the rest again."""

from datetime import datetime
from uuid import UUID, uuid4

from pydantic import NaiveDatetime

from thoughtkeep.core.exports import Line, Made, Part, Restoring
from thoughtkeep.core.fields import Name
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.graph.curate import create_entity, find_bearer
from thoughtkeep.memory.graph.entities import load_entities
from thoughtkeep.memory.graph.events import store_half
from thoughtkeep.memory.graph.mentions import alias_row
from thoughtkeep.memory.graph.projection import lock_entities
from thoughtkeep.memory.spaces.exported import all_spaces
from thoughtkeep.memory.spaces.spaces import ensure_space


class SavedEntity(Line):
    space: Name
    label: Name
    type: Name
    aliases: list[Name] = []


class SavedHalf(Line):
    """Which reading of a thought's "at 7" is meant."""

    thought_id: UUID
    clock: NaiveDatetime


async def _read(db: Db, tenant: Tenant) -> list[SavedEntity]:
    names = {space.id: space.name for space in await all_spaces(db, tenant)}
    ids = await db.column("SELECT id FROM entity WHERE pinned OR edited ORDER BY created_at")
    entities = await load_entities(db, tenant, ids)
    return [SavedEntity(space=names[entity.space_id], **vars(entity)) for entity in entities.values()]


async def _restore(db: Db, tenant: Tenant, line: SavedEntity, restoring: Restoring) -> None:
    space = await ensure_space(db, tenant, line.space)
    await lock_entities(db)
    found = await find_bearer(db, tenant, space.id, line.label)
    chosen_here = await db.value("SELECT id FROM entity WHERE id = :id AND (pinned OR edited)", id=found)
    entity_id = chosen_here or await create_entity(db, tenant, space.id, line.label, line.type)
    await db.run_many(
        """
        INSERT INTO entity_alias (entity_id, space_id, alias_key, anchor_key, alias, given)
        VALUES (:entity_id, :space_id, :alias_key, :anchor_key, :alias, :given) ON CONFLICT DO NOTHING
        """,
        [alias_row(tenant, entity_id, space.id, alias, given=True) for alias in line.aliases],
    )
    restoring.hold("entity", entity_id, made=not chosen_here)


async def _take_back(db: Db, tenant: Tenant, made: Made, since: datetime) -> None:
    await lock_entities(db)
    await db.run(
        """
        DELETE FROM entity e WHERE id = ANY(:ids) AND NOT EXISTS (SELECT FROM mention WHERE entity_id = e.id)
        AND NOT EXISTS (SELECT FROM project WHERE id = e.id)
        """,
        ids=made["entity"],
    )


class DeletedName(Line):
    space: Name
    name: Name


async def _read_deleted(db: Db, tenant: Tenant) -> list[DeletedName]:
    spaces = {space.id: space.name for space in await all_spaces(db, tenant)}
    rows = await db.all("SELECT space_id, entity_id, alias FROM dismissed_name WHERE alias IS NOT NULL")
    names = (
        (spaces[row.space_id], tenant.keys.unseal(row.alias, "entity.label", row.entity_id)) for row in rows
    )
    return [DeletedName(space=space, name=name) for space, name in sorted(names)]


async def _restore_deleted(db: Db, tenant: Tenant, line: DeletedName, restoring: Restoring) -> None:
    space = await ensure_space(db, tenant, line.space)
    if await find_bearer(db, tenant, space.id, line.name):
        return
    row = alias_row(tenant, uuid4(), space.id, line.name, given=False)
    bearer = await db.value(
        """
        INSERT INTO dismissed_name AS known (space_id, alias_key, entity_id, alias)
        VALUES (:space_id, :alias_key, :entity_id, :alias)
        ON CONFLICT (user_id, alias_key, space_id) DO UPDATE SET alias = known.alias RETURNING entity_id
        """,
        **row,
    )
    if bearer:
        restoring.hold("dismissed_name", bearer, made=bearer == row["entity_id"])


async def _take_back_deleted(db: Db, tenant: Tenant, made: Made, since: datetime) -> None:
    await db.run("DELETE FROM dismissed_name WHERE entity_id = ANY(:ids)", ids=made["dismissed_name"])


async def _read_halves(db: Db, tenant: Tenant) -> list[SavedHalf]:
    rows = await db.all("SELECT thought_id, clock FROM half_choice ORDER BY clock, thought_id")
    return [SavedHalf(**row._asdict()) for row in rows]


async def _restore_half(db: Db, tenant: Tenant, line: SavedHalf, restoring: Restoring) -> None:
    if own := (await restoring.ids([line.thought_id])).get(line.thought_id):
        await db.run("SELECT FROM thought WHERE id = :id FOR NO KEY UPDATE", id=own)
        await store_half(db, own, line.clock)


PARTS = [
    # Before the thoughts, whose enrichment would bring the names back.
    Part(
        "deleted_names",
        ("dismissed_name",),
        DeletedName,
        _read_deleted,
        _restore_deleted,
        _take_back_deleted,
        order=35,
    ),
    # Thoughts are locked before entities.
    Part("times", ("half_choice",), SavedHalf, _read_halves, _restore_half, order=60),
    Part("entities", ("entity", "entity_alias"), SavedEntity, _read, _restore, _take_back, order=70),
]
LEFT_OUT = {
    "mention": "Derived again from the thoughts.",
    "entity_relation": "Derived again from the thoughts.",
    "entity_vector": "Derived again from the thoughts.",
    "event": "Derived again from the thoughts.",
    "event_vector": "Derived again from the thoughts.",
    "thought_link": "Derived again from the thoughts.",
}
