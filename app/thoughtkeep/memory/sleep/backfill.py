"""Give thoughts the enrichment and the links that they missed."""

from thoughtkeep.core.jobs.failed import drop_failed
from thoughtkeep.core.jobs.kinds import Job
from thoughtkeep.core.jobs.queue import Priority, enqueue
from thoughtkeep.core.llm.gateway import LlmError, Purpose, available
from thoughtkeep.memory.graph.links import closeness_for, link_thoughts
from thoughtkeep.memory.sleep.changes import changed
from thoughtkeep.memory.sleep.night import Counts, Night
from thoughtkeep.memory.thoughts.progress import mark_undone

LINK_BATCH = 200

_UNENRICHED = f"""
    SELECT id, embedded_version < version AS unembedded FROM live_thought t
    WHERE id = ANY(ARRAY(
        SELECT id FROM thought WHERE embedded_version < version OR enriched_version < version
        UNION SELECT thought_id FROM interpretation WHERE llm_failed AND :llm))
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
    SELECT id FROM live_thought WHERE id = ANY(:ids) AND enriched_version = version
    EXCEPT SELECT thought_id FROM thought_link WHERE thought_id = ANY(:ids)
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
        unlinked = await db.column(_UNLINKED, ids=await changed(db))
    if not unlinked:
        return Counts(added=0)
    added, closeness = 0, await closeness_for(night.tenant)
    for start in range(0, len(unlinked), LINK_BATCH):
        async with night.linking() as db:
            added += await link_thoughts(db, night.tenant, unlinked[start : start + LINK_BATCH], closeness)
    return Counts(added=added)
