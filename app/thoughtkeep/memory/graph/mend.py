"""Mend entities and relations that the ontology or their thoughts no longer support, and undo a merge."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.graph.projection import lock_entities, project
from thoughtkeep.memory.ontology.kinds import load_ontology

# What enrichment calls an entity when it knows no better.
VAGUE_TYPE = "concept"

_UNSUPPORTED = """
    SELECT * FROM (
      SELECT thought_id, unnest(ARRAY[source_id, target_id]) AS entity_id FROM entity_relation
      WHERE thought_id = ANY(:ids)
      EXCEPT SELECT thought_id, entity_id FROM mention WHERE thought_id = ANY(:ids)
    ) r WHERE EXISTS (SELECT FROM thought WHERE id = r.thought_id OFFSET 0)
"""

_BRING_BACK = (
    "INSERT INTO entity SELECT * FROM jsonb_populate_record(NULL::entity, :was::jsonb -> 'entity')",
    """
    INSERT INTO entity_alias
    SELECT * FROM jsonb_populate_recordset(NULL::entity_alias, :was::jsonb -> 'aliases')
    """,
    "INSERT INTO mention SELECT * FROM jsonb_populate_recordset(NULL::mention, :was::jsonb -> 'mentions')",
    # Deleting a mention takes along the name, or the entity, that nothing else supports.
    "DELETE FROM mention WHERE entity_id = :id AND thought_id <> ALL (:thoughts)",
    """
    INSERT INTO entity_relation
    SELECT * FROM jsonb_populate_recordset(NULL::entity_relation, :was::jsonb -> 'relations')
    WHERE thought_id = ANY (:thoughts)
      AND (SELECT count(*) FROM entity WHERE id IN (source_id, target_id)) = 2
    """,
    """
    WITH lent AS (
      DELETE FROM mention WHERE entity_id = :kept AND thought_id = ANY (:thoughts)
        AND NOT :was::jsonb -> 'shared_thoughts' @> to_jsonb(thought_id)
      RETURNING thought_id)
    DELETE FROM entity_relation
    WHERE thought_id = ANY (ARRAY(SELECT thought_id FROM lent)) AND :kept IN (source_id, target_id)
    """,
)


async def retype_strays(db: Db, tenant: Tenant) -> int:
    """An entity whose type has left the ontology becomes a concept, unless the user chose that type."""
    keys, types = tenant.keys, (await load_ontology(db, tenant)).entity_types
    strays = await db.column(
        "SELECT id FROM entity WHERE NOT edited AND type_key <> ALL(:known)",
        known=[keys.blind("entity_type", name) for name in (*types, VAGUE_TYPE)],
    )
    key = keys.blind("entity_type", VAGUE_TYPE)
    await db.run_many(
        "UPDATE entity SET type = :type, type_key = :key WHERE id = :id AND NOT edited",
        [{"id": each, "type": keys.seal(VAGUE_TYPE, "entity.type", each), "key": key} for each in strays],
    )
    return len(strays)


async def mend_relations(db: Db, tenant: Tenant, thought_ids: Sequence[UUID]) -> tuple[int, int]:
    """Give how many of these thoughts' relations went for lack of an end, and how many lost their type."""
    types = (await load_ontology(db, tenant)).relation_types
    await lock_entities(db)
    unsupported = await db.all(_UNSUPPORTED, ids=thought_ids)
    await db.run_many(
        "DELETE FROM entity_relation WHERE thought_id = :thought_id AND :entity_id IN (source_id, target_id)",
        [row._asdict() for row in unsupported],
    )
    await project(db, list({row.thought_id for row in unsupported}))
    untyped = await db.run(
        """
        UPDATE entity_relation r SET type = NULL, type_key = NULL
        WHERE type_key IS NOT NULL AND type_key <> ALL(:known)
          AND EXISTS (SELECT FROM thought WHERE id = r.thought_id OFFSET 0)
        """,
        known=[tenant.keys.blind("relation_type", name) for name in types],
    )
    return len(unsupported), untyped


async def bring_back(
    db: Db, entity_id: UUID, kept_id: UUID, snapshot: dict[str, Any], thought_ids: Sequence[UUID]
) -> None:
    """Write a merged entity's former rows again, as far as these thoughts support them."""
    for statement in _BRING_BACK:
        await db.run(statement, was=snapshot, id=entity_id, kept=kept_id, thoughts=thought_ids)
    await project(db, thought_ids)
