"""Merge entities that are one name in two spellings, in a way that can be taken back."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from uuid import UUID

from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.graph.curate import merge_entities
from thoughtkeep.memory.graph.mend import VAGUE_TYPE, bring_back
from thoughtkeep.memory.graph.names.found import name_key
from thoughtkeep.memory.graph.projection import lock_entities
from thoughtkeep.memory.sleep.changes import changed
from thoughtkeep.memory.sleep.likeness import alike
from thoughtkeep.memory.sleep.night import Counts, Night

# In a path or a symbol every mark counts.
LITERAL_TYPE = "artifact"

_GAP_IN_A_NAME = re.compile(r"(?<!\d) | (?!\d)")

_ENTITIES = """
    SELECT id, space_id, label, type, pinned OR edited AS chosen FROM entity WHERE id = ANY(:ids)
    ORDER BY chosen DESC, type_key = :vague, created_at, id
"""

_RECORD = """
    WITH action AS (
      INSERT INTO sleep_action (run_id, space_id, kind, entity_id, kept_entity_id, snapshot)
      SELECT :run, space_id, 'merged_entity', id, :kept, jsonb_build_object(
        'entity', to_jsonb(e),
        'aliases', ARRAY(SELECT a FROM entity_alias a WHERE entity_id = e.id),
        'mentions', ARRAY(SELECT m FROM mention m WHERE entity_id = e.id),
        'relations', ARRAY(SELECT r FROM entity_relation r WHERE source_id = e.id
                           UNION ALL SELECT r FROM entity_relation r WHERE target_id = e.id),
        'shared_thoughts', ARRAY(SELECT thought_id FROM mention WHERE entity_id = e.id
                                 INTERSECT SELECT thought_id FROM mention WHERE entity_id = :kept))
      FROM entity e
      WHERE id = :id AND label = :label AND NOT (pinned OR edited)
        AND EXISTS (SELECT FROM entity WHERE id = :kept AND label = :kept_label)
      RETURNING id)
    INSERT INTO snapshot_source (action_id, thought_id, version)
    SELECT action.id, thought_id, (SELECT version FROM thought WHERE id = thought_id)
    FROM action, mention WHERE entity_id = :id
"""

# Thoughts that were edited since have had their entities read anew.
_SNAPSHOT = """
    SELECT snapshot, ARRAY(
      SELECT thought_id FROM snapshot_source s
      WHERE action_id = a.id AND version = (SELECT version FROM thought WHERE id = s.thought_id))
    FROM sleep_action a WHERE id = :action
"""


async def merge_duplicates(night: Night) -> Counts:
    """So "Node JS" and "NodeJS" become one. Two people who share a first name do not."""
    tenant = night.tenant
    vague = tenant.keys.blind("entity_type", VAGUE_TYPE)
    async with night.transaction() as db:
        entities = await db.all(_ENTITIES, ids=await changed(db), vague=vague)
    if not entities:
        return Counts(merged=0)
    keys = await tenant.runtime.in_background(lambda: {row.id: _key(tenant, row) for row in entities})
    async with night.linking() as db:
        entities = await db.all(_ENTITIES, ids=await alike(db, "entity", keys), vague=vague)
        parted = await db.column(
            "SELECT entity_id FROM sleep_action WHERE kind = 'merged_entity' AND undone_at IS NOT NULL"
            " AND kept_entity_id IS NOT NULL"
        )
    merged = 0
    for kept, other in await tenant.runtime.in_background(
        lambda: list(_pairs(tenant, entities, set(parted)))
    ):
        async with night.linking() as db:
            if await db.run(
                _RECORD, run=night.run_id, id=other.id, label=other.label, kept=kept.id, kept_label=kept.label
            ):
                await merge_entities(db, tenant, kept.id, [other.id])
                merged += 1
    return Counts(merged=merged)


async def unmerge(db: Db, action: Row) -> None:
    """Bring a merged entity back under its old id, with its names, mentions and relations."""
    await lock_entities(db)
    snapshot, unchanged = await db.one(_SNAPSHOT, action=action.id)
    await bring_back(db, action.entity_id, action.kept_entity_id, snapshot, unchanged)


def _spelling(tenant: Tenant, row: Row) -> tuple[str, list[str]]:
    """An entity's type, and the pieces of its name."""
    label = tenant.keys.unseal(row.label, "entity.label", row.id)
    type_ = tenant.keys.unseal(row.type, "entity.type", row.id)
    return type_, [label] if type_ == LITERAL_TYPE else _GAP_IN_A_NAME.split(name_key(label))


def _key(tenant: Tenant, row: Row) -> int:
    return tenant.keys.blind("merge", "".join((str(row.space_id), *_spelling(tenant, row)[1])))


def _pairs(tenant: Tenant, entities: Sequence[Row], parted: set[UUID]) -> Iterator[tuple[Row, Row]]:
    """Each duplicate, after the entity to keep. What a user named, made or parted is never merged away."""
    keepers: dict[tuple[UUID, str], list[tuple[str, frozenset[int], Row]]] = defaultdict(list)
    for row in (row for row in entities if row.id not in parted):
        type_, pieces = _spelling(tenant, row)
        gaps, same = frozenset(accumulate(map(len, pieces))), keepers[row.space_id, "".join(pieces)]
        # One spelling may close a gap of the other. Moving a gap makes another name: Anna Lee, Ann Alee.
        fitting = (
            each
            for other_type, other_gaps, each in same
            if (other_type == type_ or VAGUE_TYPE in (other_type, type_))
            and (gaps <= other_gaps or other_gaps <= gaps)
            # Enrichment joins equal names by itself, so two such people were told apart.
            and not (type_ == other_type == "person" and len(gaps) == len(other_gaps) == 1)
        )
        if not row.chosen and (kept := next(fitting, None)):
            yield kept, row
        else:
            same.append((type_, gaps, row))
