"""What a user does to entities: create, rename, merge and delete. Enrichment then respects it."""

from collections.abc import Sequence
from typing import Annotated
from uuid import UUID, uuid4

from pydantic import Field, StringConstraints

from thoughtkeep.core.errors import Conflict, Invalid
from thoughtkeep.core.fields import Input, fold
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.store.edits import rebase
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.graph import projection
from thoughtkeep.memory.graph.entities import Entity, load_entity
from thoughtkeep.memory.graph.mentions import alias_key, alias_row
from thoughtkeep.memory.graph.names.found import LONGEST_LABEL, name_key
from thoughtkeep.memory.graph.projection import lock_entities
from thoughtkeep.memory.ontology.kinds import load_ontology

Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_LABEL)]

_PROJECT = """
SELECT (SELECT count(*) FROM milestone WHERE project_id = p.id) AS milestones,
       (SELECT count(*) FROM project_task WHERE project_id = p.id) AS tasks
FROM project p WHERE id = :id
"""
_ADD_ALIAS = """
INSERT INTO entity_alias (entity_id, space_id, alias_key, anchor_key, alias, given)
VALUES (:entity_id, :space_id, :alias_key, :anchor_key, :alias, :given)
ON CONFLICT (user_id, entity_id, alias_key) DO UPDATE
SET alias = excluded.alias, given = true WHERE excluded.given
"""


class EntityBase(Input):
    """An entity as you read it."""

    label: Label | None = None
    type: Label | None = None
    aliases: Annotated[list[Label], Field(max_length=1_000)] | None = None


class EntityChange(Input):
    """What to change; the rest stays."""

    label: Label | None = None
    type: Label | None = None
    """An entity type of the ontology."""
    aliases: Annotated[list[Label], Field(max_length=50)] | None = None
    """Replaces the other names that you gave it. Names that thoughts use stay."""
    base: EntityBase | None = None
    """What others have changed since is then kept. If both changed the label or the type, it is a 409."""


class Merger(Input):
    """The entities to fold into another."""

    ids: Annotated[list[UUID], Field(min_length=1, max_length=100)]


async def create_entity(db: Db, tenant: Tenant, space_id: UUID, label: str, type: str) -> UUID:
    """Make an entity that stays even with no mention. If the space has one of that name, it is taken over."""
    await lock_entities(db)
    entity_id = await find_bearer(db, tenant, space_id, label) or uuid4()
    await db.run(
        """
        INSERT INTO entity (id, space_id, label, type, type_key, pinned)
        VALUES (:id, :space_id, '', '', 0, true)
        ON CONFLICT (user_id, id) DO UPDATE SET pinned = true
        """,
        id=entity_id,
        space_id=space_id,
    )
    await _set_label(db, tenant, entity_id, space_id, label)
    await _set_type(db, tenant, entity_id, type)
    return entity_id


async def unpin_entity(db: Db, entity_id: UUID, sealed_type: bytes, type_key: int) -> bool:
    """Give an entity that was taken over its former type. False if no thought mentions it."""
    return (
        await db.run(
            """
        UPDATE entity SET type = :type, type_key = :key, pinned = false
        WHERE id = :id AND EXISTS (SELECT FROM mention WHERE entity_id = :id)
        """,
            id=entity_id,
            type=sealed_type,
            key=type_key,
        )
        > 0
    )


async def edit_entity(tenant: Tenant, entity_id: UUID, change: EntityChange) -> Entity:
    """Rename an entity, or change its type or its other names."""
    async with tenant.transaction() as db:
        return await change_entity(db, tenant, entity_id, change)


async def change_entity(db: Db, tenant: Tenant, entity_id: UUID, change: EntityChange) -> Entity:
    """`edit_entity` within the caller's transaction."""
    await lock_entities(db)
    entity = await load_entity(db, tenant, entity_id)
    if change.base:
        wanted = change.model_dump(exclude={"base"}, exclude_none=True)
        change = EntityChange.model_construct(
            **rebase(wanted, change.base.model_dump(exclude_none=True), vars(entity))
        )
    for name in filter(None, (change.label, *(change.aliases or ()))):
        if await find_bearer(db, tenant, entity.space_id, name, apart_from=entity_id):
            raise Conflict("Another entity has that name. Merge the two instead.", code="name_taken")
    if change.type is not None:
        types = (await load_ontology(db, tenant)).entity_types
        if fold(change.type) not in types:
            raise Invalid(f"type: give one of {', '.join(types)}, or add yours to the ontology.")
        await _set_type(db, tenant, entity_id, fold(change.type))
    if change.label is not None:
        await _set_label(db, tenant, entity_id, entity.space_id, change.label)
    if change.aliases is not None:
        await _set_aliases(db, tenant, entity, change.label or entity.label, change.aliases)
    return await load_entity(db, tenant, entity_id)


async def merge(tenant: Tenant, keep_id: UUID, merger: Merger) -> Entity:
    """Fold entities into one, which gets their names, mentions and relations."""
    async with tenant.transaction() as db:
        await lock_entities(db)
        kept = await load_entity(db, tenant, keep_id)
        others = [await load_entity(db, tenant, id_) for id_ in set(merger.ids) - {keep_id}]
        if any(other.space_id != kept.space_id for other in others):
            raise Invalid("ids: entities of different spaces cannot be merged.", code="different_spaces")
        ids = [other.id for other in others]
        if await db.value("SELECT bool_or(pinned) FROM entity WHERE id = ANY(:ids)", ids=ids):
            raise Conflict(
                "That would delete a project that you made. Merge the other way round, or delete it first.",
                code="entity_pinned",
            )
        await merge_entities(db, tenant, keep_id, ids)
        # A thought keeps one mention of the merged entity, so a name can be lost. Add it back as given.
        supported = (await load_entity(db, tenant, keep_id)).aliases
        lost = [other.label for other in others if other.label not in (kept.label, *supported)]
        await db.run_many(
            _ADD_ALIAS, [alias_row(tenant, keep_id, kept.space_id, name, given=True) for name in lost]
        )
        return await load_entity(db, tenant, keep_id)


async def merge_entities(db: Db, tenant: Tenant, keep_id: UUID, other_ids: Sequence[UUID]) -> None:
    """Fold entities of one space into another, within the caller's transaction."""
    await lock_entities(db)
    both = {"keep": keep_id, "ids": list(other_ids)}
    aliases = []
    for row in await db.all("SELECT * FROM entity_alias WHERE entity_id = ANY(:ids)", ids=both["ids"]):
        alias = tenant.keys.unseal(row.alias, "entity.label", row.entity_id)
        aliases.append(alias_row(tenant, keep_id, row.space_id, alias, given=row.given))
    await db.run_many(_ADD_ALIAS, aliases)
    await db.run(
        """
        INSERT INTO mention (thought_id, entity_id, alias_key, tie_key)
        SELECT thought_id, :keep, alias_key, tie_key FROM mention WHERE entity_id = ANY(:ids)
        ON CONFLICT DO NOTHING
        """,
        **both,
    )
    await db.run(
        """
        INSERT INTO entity_relation (thought_id, source_id, target_id, type, type_key)
        SELECT thought_id,
               CASE WHEN type IS NULL THEN least(source, target) ELSE source END,
               CASE WHEN type IS NULL THEN greatest(source, target) ELSE target END, type, type_key
        FROM entity_relation,
             LATERAL (SELECT CASE WHEN source_id = ANY(:ids) THEN :keep ELSE source_id END AS source,
                             CASE WHEN target_id = ANY(:ids) THEN :keep ELSE target_id END AS target) ends
        WHERE (source_id = ANY(:ids) OR target_id = ANY(:ids)) AND source <> target
        ON CONFLICT DO NOTHING
        """,
        **both,
    )
    await _drop(db, other_ids)


async def delete_entity(tenant: Tenant, entity_id: UUID, *, with_project: bool = False) -> None:
    """Delete an entity, and keep its names from making it again. Its thoughts stay."""
    async with tenant.transaction() as db:
        await lock_entities(db)
        await load_entity(db, tenant, entity_id)
        if not with_project and (project := await db.first(_PROJECT, id=entity_id)):
            raise Conflict(
                f"This is a project. Its target date, its milestones ({project.milestones}) and the order of "
                f"its tasks ({project.tasks}) would go with it. Delete it on the project's own page.",
                code="entity_pinned",
            )
        await db.run(
            """
            INSERT INTO dismissed_name (space_id, alias_key, entity_id, alias)
            SELECT space_id, alias_key, entity_id, alias FROM entity_alias WHERE entity_id = :id
            ON CONFLICT DO NOTHING
            """,
            id=entity_id,
        )
        await _drop(db, [entity_id])


async def _drop(db: Db, ids: Sequence[UUID]) -> None:
    thought_ids = await db.column(
        "SELECT DISTINCT thought_id FROM mention WHERE entity_id = ANY(:ids)", ids=list(ids)
    )
    await db.run("DELETE FROM entity WHERE id = ANY(:ids)", ids=list(ids))
    await projection.project(db, thought_ids)


async def find_bearer(
    db: Db, tenant: Tenant, space_id: UUID, name: str, apart_from: UUID | None = None
) -> UUID | None:
    """The entity that has this very name. A first name alone is not claimed by those who share it."""
    key = name_key(name)
    rows = await db.all(
        """
        SELECT e.id, e.label, a.given FROM entity_alias a JOIN entity e ON e.id = a.entity_id
        WHERE a.alias_key = :key AND a.space_id = :space_id ORDER BY e.created_at
        """,
        key=alias_key(tenant, key),
        space_id=space_id,
    )
    if any(row.id == apart_from for row in rows):
        return None
    for row in rows:
        label = tenant.keys.unseal(row.label, "entity.label", row.id)
        if row.given or not name_key(label).startswith(f"{key} "):
            return UUID(str(row.id))
    return None


async def _set_label(db: Db, tenant: Tenant, entity_id: UUID, space_id: UUID, label: str) -> None:
    row = alias_row(tenant, entity_id, space_id, label, given=True)
    await db.run(_ADD_ALIAS, **row)
    await db.run(
        "UPDATE entity SET label = :label, edited = true WHERE id = :id", label=row["alias"], id=entity_id
    )
    await db.run("DELETE FROM entity_vector WHERE entity_id = :id", id=entity_id)


async def _set_type(db: Db, tenant: Tenant, entity_id: UUID, type: str) -> None:
    await db.run(
        "UPDATE entity SET type = :type, type_key = :key, edited = true WHERE id = :id",
        type=tenant.keys.seal(type, "entity.type", entity_id),
        key=tenant.keys.blind("entity_type", type),
        id=entity_id,
    )


async def _set_aliases(db: Db, tenant: Tenant, entity: Entity, label: str, aliases: Sequence[str]) -> None:
    others = [alias for alias in aliases if name_key(alias) != name_key(label)]
    own = {"id": entity.id, "label": alias_key(tenant, name_key(label))}
    await db.run("UPDATE entity_alias SET given = false WHERE entity_id = :id AND alias_key <> :label", **own)
    await db.run_many(
        _ADD_ALIAS, [alias_row(tenant, entity.id, entity.space_id, each, given=True) for each in others]
    )
    await db.run(
        """
        DELETE FROM entity_alias a WHERE entity_id = :id AND alias_key <> :label AND NOT given
        AND NOT EXISTS (SELECT FROM mention WHERE entity_id = :id AND alias_key = a.alias_key)
        """,
        **own,
    )
