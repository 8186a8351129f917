"""Expire what is past its `forget_after`, and agents' observations that a repository no longer uses."""

from datetime import timedelta

from thoughtkeep.core.jobs.kinds import Job
from thoughtkeep.core.jobs.queue import Priority, enqueue
from thoughtkeep.memory.sleep.changes import changed, note_changes
from thoughtkeep.memory.sleep.night import AGENTS_OWN, IN_A_REPOSITORY, Counts, Night, previous_night
from thoughtkeep.memory.thoughts.states import move_expiry

# `live_thought` already hides these. Recording them is what lets their owner see it, and undo it.
_PAST_THEIR_TIME = """
    INSERT INTO sleep_action (run_id, space_id, kind, thought_id, forget_after)
    SELECT :run, space_id, 'expired', id, forget_after FROM thought t
    WHERE id = ANY(:changed::uuid[] || ARRAY(
        SELECT id FROM thought
        WHERE forget_after > coalesce(:since::timestamptz, '-infinity') AND forget_after <= :now))
      AND forget_after <= :now AND trashed_at IS NULL AND superseded_by IS NULL AND NOT EXISTS (
      SELECT FROM sleep_action a WHERE a.thought_id = t.id AND a.kind = 'expired' AND a.undone_at IS NULL
        AND t.forget_after = coalesce(a.forget_after, (SELECT started_at FROM sleep_run WHERE id = a.run_id))
      OFFSET 0)
    RETURNING thought_id
"""

# What was imported keeps its old date, but has had no chance to be used here.
_UNUSED = f"""
    WITH expired AS (
      SELECT id, space_id FROM thought t
      WHERE {AGENTS_OWN} AND {IN_A_REPOSITORY} AND category_key = :observation
        AND forget_after IS NULL AND trashed_at IS NULL AND superseded_by IS NULL
        AND captured_at < :cutoff AND (origin <> 'import' OR created_at < :cutoff)
        AND NOT EXISTS (SELECT FROM thought_use WHERE thought_id = t.id AND last_used_at >= :cutoff OFFSET 0)
        AND NOT EXISTS (SELECT FROM sleep_action WHERE thought_id = t.id AND kind = 'expired' OFFSET 0)
      ORDER BY id FOR NO KEY UPDATE)
    INSERT INTO sleep_action (run_id, space_id, kind, thought_id)
    SELECT :run, space_id, 'expired', id FROM expired
    RETURNING thought_id
"""


async def expire(night: Night) -> Counts:
    """An expired thought is hidden, not erased."""
    idle_days = night.tenant.settings.observation_idle_days
    async with night.transaction() as db:
        due = await db.column(
            _PAST_THEIR_TIME,
            run=night.run_id,
            now=night.now,
            since=await previous_night(db),
            changed=await changed(db),
        )
        await note_changes(db, due)
        unused = []
        if idle_days:
            unused = await db.column(
                _UNUSED,
                run=night.run_id,
                cutoff=night.now - timedelta(days=idle_days),
                observation=night.tenant.keys.blind("category", "observation"),
            )
            await move_expiry(db, unused, None, night.now)
        await enqueue(db, Job.CHANGED, due, priority=Priority.BULK)
    return Counts(past_forget_after=len(due), unused=len(unused))
