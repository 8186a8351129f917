"""Mend what edits, deletions and an LLM's inventions have left behind in the derived tables."""

from datetime import datetime
from uuid import UUID

from thoughtkeep.core.store import graph
from thoughtkeep.core.store.database import Db
from thoughtkeep.memory.ontology.kinds import load_ontology
from thoughtkeep.memory.sleep.merge import VAGUE_TYPE
from thoughtkeep.memory.sleep.night import Counts, Night
from thoughtkeep.memory.thoughts.states import withdraw_insights

_UNUSED_KINDS = """
    DELETE FROM ontology_kind WHERE made_by = 'llm' AND (axis, name_key) IN (
      SELECT axis, name_key FROM ontology_kind
      EXCEPT SELECT 'category', category_key FROM thought
      EXCEPT SELECT 'entity_type', type_key FROM entity
      EXCEPT SELECT 'relation_type', type_key FROM entity_relation)
"""

_UNSUPPORTED_RELATIONS = """
    SELECT thought_id, unnest(ARRAY[source_id, target_id]) AS entity_id FROM entity_relation
    EXCEPT SELECT thought_id, entity_id FROM mention
"""

# One that was folded, or expired for lack of use, still said what the insight quotes.
_OUTDATED_INSIGHTS = """
      SELECT d.thought_id FROM derivation d, LATERAL (SELECT * FROM thought WHERE id = d.source_id OFFSET 0) s
      WHERE d.quoted_version IS NOT NULL AND (:ids::uuid[] IS NULL OR d.source_id = ANY(:ids)) AND (
        s.version <> d.quoted_version
        OR (s.superseded_by IS NOT NULL OR s.forget_after <= :now) AND NOT EXISTS (
          SELECT FROM sleep_action WHERE thought_id = s.id AND undone_at IS NULL AND forget_after IS NULL))
"""

_FOLLOW_SUCCESSORS = """
    INSERT INTO derivation (thought_id, source_id)
    SELECT d.thought_id, next.id FROM derivation d,
      LATERAL (SELECT * FROM thought WHERE id = d.source_id AND superseded_by <> d.thought_id OFFSET 0) s,
      LATERAL (SELECT id FROM thought WHERE id = s.superseded_by AND space_id = s.space_id OFFSET 0) next
    ON CONFLICT DO NOTHING
"""


async def prune_ontology(night: Night) -> Counts:
    """Drop the kinds that an LLM made up and nothing has. A run for one space cannot know that."""
    if night.tenant.grant.space_ids is not None:
        return Counts(kinds=0)
    async with night.transaction() as db:
        return Counts(kinds=await db.run(_UNUSED_KINDS))


async def repair_entities(night: Night) -> Counts:
    """An entity whose type has left the ontology becomes a concept, unless the user chose that type."""
    keys = night.tenant.keys
    async with night.transaction() as db:
        types = (await load_ontology(db, night.tenant)).entity_types
        strays = await db.column(
            "SELECT id FROM entity WHERE NOT edited AND type_key <> ALL(:known)",
            known=[keys.blind("entity_type", name) for name in (*types, VAGUE_TYPE)],
        )
        vague_key = keys.blind("entity_type", VAGUE_TYPE)
        await db.run_many(
            "UPDATE entity SET type = :type, type_key = :key WHERE id = :id AND NOT edited",
            [
                {"id": each, "type": keys.seal(VAGUE_TYPE, "entity.type", each), "key": vague_key}
                for each in strays
            ],
        )
    return Counts(retyped=len(strays))


async def repair_relations(night: Night) -> Counts:
    """A relation needs a type that the ontology has, and a thought that mentions both of its ends."""
    async with night.transaction() as db:
        types = (await load_ontology(db, night.tenant)).relation_types
        await db.run("SELECT lock_entities(current_tenant())")
        unsupported = await db.all(
            f"SELECT * FROM ({_UNSUPPORTED_RELATIONS}) r"
            " WHERE EXISTS (SELECT FROM thought WHERE id = r.thought_id OFFSET 0)"
        )
        await db.run_many(
            "DELETE FROM entity_relation"
            " WHERE thought_id = :thought_id AND :entity_id IN (source_id, target_id)",
            [row._asdict() for row in unsupported],
        )
        await graph.project(db, list({row.thought_id for row in unsupported}))
        untyped = await db.run(
            """
            UPDATE entity_relation r SET type = NULL, type_key = NULL
            WHERE type_key <> ALL(:known) AND EXISTS (SELECT FROM thought WHERE id = r.thought_id OFFSET 0)
            """,
            known=[night.tenant.keys.blind("relation_type", name) for name in types],
        )
    return Counts(unsupported=len(unsupported), untyped=untyped)


async def withdraw_outdated(db: Db, now: datetime, source_ids: list[UUID] | None = None) -> int:
    """Drop sleep's insights that quote what was since corrected: among these thoughts, or among all."""
    return len(await withdraw_insights(db, await db.column(_OUTDATED_INSIGHTS, now=now, ids=source_ids)))


async def repair_derivations(night: Night) -> Counts:
    """Withdraw sleep's insights that quote what was since corrected; link the rest to sources' successors."""
    async with night.transaction() as db:
        withdrawn = await withdraw_outdated(db, night.now)
        relinked = 0
        while added := await db.run(_FOLLOW_SUCCESSORS):
            relinked += added
    return Counts(withdrawn=withdrawn, relinked=relinked)
