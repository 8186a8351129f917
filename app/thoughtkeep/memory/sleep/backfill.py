"""Give thoughts the enrichment and the links that they missed."""

from thoughtkeep.core.jobs.failed import drop_failed
from thoughtkeep.core.jobs.kinds import Job
from thoughtkeep.core.jobs.queue import Priority, enqueue
from thoughtkeep.core.llm.gateway import LlmError, Purpose, available
from thoughtkeep.memory.graph.links import closeness_for, link_thoughts
from thoughtkeep.memory.sleep.night import Counts, Night, previous_night
from thoughtkeep.memory.thoughts.progress import mark_undone

LINK_BATCH = 200
# Many thoughts have no neighbour and never will. An old one is tried again once in this many nights.
RELINK_NIGHTS = 30

_UNENRICHED = f"""
    SELECT id, embedded_version < version AS unembedded FROM live_thought t
    WHERE (least(embedded_version, enriched_version) < version
           OR :llm AND EXISTS (SELECT FROM interpretation WHERE thought_id = t.id AND llm_failed OFFSET 0))
      AND id NOT IN (
        SELECT subject FROM job WHERE subject IS NOT NULL
          AND kind IN ('{Job.EMBED}', '{Job.CONCLUDE}', '{Job.ENRICH}', '{Job.IMPROVE}'))
"""

# A bad reply would only come again, but a provider that was down may be back.
_OUTAGES = f"""
    SELECT subject FROM job WHERE kind = '{Job.IMPROVE}' AND dead_at IS NOT NULL AND error = :outage
      AND EXISTS (SELECT FROM live_thought WHERE id = subject OFFSET 0)
"""

_UNLINKED = """
    SELECT id FROM live_thought
    WHERE enriched_version = version AND (coalesce(updated_at > :since, true) OR seq % :nights = :tonight)
    EXCEPT SELECT thought_id FROM thought_link
"""


async def backfill_enrichment(night: Night) -> Counts:
    """Queue what has no job any more, and what the LLM's provider failed on."""
    llm = await available(night.tenant, Purpose.ENRICH)
    async with night.transaction() as db:
        if llm:
            await drop_failed(db, await db.column(_OUTAGES, outage=LlmError.code), [Job.IMPROVE])
        rows = await db.all(_UNENRICHED, llm=llm)
        await mark_undone(db, "enriched_version", [row.id for row in rows])
        await enqueue(db, Job.EMBED, [row.id for row in rows if row.unembedded], priority=Priority.BULK)
        await enqueue(db, Job.ENRICH, [row.id for row in rows if not row.unembedded], priority=Priority.BULK)
    return Counts(queued=len(rows))


async def backfill_links(night: Night) -> Counts:
    """A thought's neighbours may have had no vector yet when it was enriched, or have been purged since."""
    async with night.transaction() as db:
        unlinked = await db.column(
            _UNLINKED,
            since=await previous_night(db),
            nights=RELINK_NIGHTS,
            tonight=night.now.toordinal() % RELINK_NIGHTS,
        )
    added, closeness = 0, await closeness_for(night.tenant)
    for start in range(0, len(unlinked), LINK_BATCH):
        async with night.linking() as db:
            added += await link_thoughts(db, night.tenant, unlinked[start : start + LINK_BATCH], closeness)
    return Counts(added=added)
