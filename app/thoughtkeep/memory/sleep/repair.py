"""Mend what edits, deletions and an LLM's inventions have left behind in the derived tables."""

from datetime import datetime
from uuid import UUID

from thoughtkeep.core.store.database import Db
from thoughtkeep.memory.graph.mend import mend_relations, retype_strays
from thoughtkeep.memory.ontology.edit import drop_unused_kinds
from thoughtkeep.memory.sleep.changes import changed
from thoughtkeep.memory.sleep.night import Counts, Night
from thoughtkeep.memory.thoughts.states import withdraw_insights

# One that was folded, or expired for lack of use, still said what the insight quotes.
_OUTDATED_INSIGHTS = """
      SELECT d.thought_id FROM derivation d, LATERAL (SELECT * FROM thought WHERE id = d.source_id OFFSET 0) s
      WHERE d.quoted_version IS NOT NULL AND (d.source_id = ANY(:ids) OR d.thought_id = ANY(:ids)) AND (
        s.version <> d.quoted_version
        OR (s.superseded_by IS NOT NULL OR s.forget_after <= :now) AND NOT EXISTS (
          SELECT FROM sleep_action WHERE thought_id = s.id AND undone_at IS NULL AND forget_after IS NULL))
"""

_FOLLOW_SUCCESSORS = """
    INSERT INTO derivation (thought_id, source_id)
    SELECT d.thought_id, next.id FROM derivation d,
      LATERAL (SELECT * FROM thought WHERE id = d.source_id AND superseded_by <> d.thought_id OFFSET 0) s,
      LATERAL (SELECT id FROM thought WHERE id = s.superseded_by AND space_id = s.space_id OFFSET 0) next
    WHERE d.source_id = ANY(:ids) OR d.thought_id = ANY(:ids)
    ON CONFLICT DO NOTHING RETURNING thought_id
"""


async def prune_ontology(night: Night) -> Counts:
    """Drop the kinds that an LLM made up and nothing has. A run for one space cannot know that."""
    if night.tenant.grant.space_ids is not None:
        return Counts(kinds=0)
    async with night.transaction() as db:
        return Counts(kinds=await drop_unused_kinds(db))


async def repair_entities(night: Night) -> Counts:
    async with night.transaction() as db:
        return Counts(retyped=await retype_strays(db, night.tenant))


async def repair_relations(night: Night) -> Counts:
    async with night.transaction() as db:
        unsupported, untyped = await mend_relations(db, night.tenant, await changed(db))
    return Counts(unsupported=unsupported, untyped=untyped)


async def withdraw_outdated(db: Db, now: datetime, ids: list[UUID]) -> int:
    """Drop sleep's insights that quote what was since corrected, if either is one of these thoughts."""
    return len(await withdraw_insights(db, await db.column(_OUTDATED_INSIGHTS, now=now, ids=ids)))


async def repair_derivations(night: Night) -> Counts:
    """Withdraw sleep's insights that quote what was since corrected; link the rest to sources' successors."""
    async with night.transaction() as db:
        ids = await changed(db)
        withdrawn, relinked = await withdraw_outdated(db, night.now, ids), 0
        while ids := await db.column(_FOLLOW_SUCCESSORS, ids=ids):
            relinked += len(ids)
    return Counts(withdrawn=withdrawn, relinked=relinked)
