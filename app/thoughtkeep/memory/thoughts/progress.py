"""How far a thought has come: which of its versions was embedded, and which enriched."""

from collections.abc import Mapping, Sequence
from typing import Literal
from uuid import UUID

from thoughtkeep.core.jobs.kinds import Job
from thoughtkeep.core.jobs.queue import Priority, enqueue
from thoughtkeep.core.store.database import Db

Marker = Literal["embedded_version", "enriched_version"]


async def mark_done(db: Db, column: Marker, versions: Mapping[UUID, int]) -> set[UUID]:
    """Lock and mark those that still have these versions. An edit has queued a job of its own."""
    ids = sorted(versions)
    marked = await db.column(
        f"""
        UPDATE thought SET {column} = version WHERE id = ANY(ARRAY(
            SELECT t.id FROM unnest(:ids::uuid[], :versions::int[]) done (id, version), LATERAL (
                SELECT id FROM thought WHERE id = done.id AND version = done.version FOR NO KEY UPDATE
            ) t
        )) RETURNING id
        """,
        ids=ids,
        versions=[versions[each] for each in ids],
    )
    return set(marked)


async def mark_undone(db: Db, column: Marker, ids: Sequence[UUID]) -> None:
    """They count as pending again. The caller queues their jobs."""
    await db.run(f"UPDATE thought SET {column} = 0 WHERE id = ANY(:ids)", ids=list(ids))


async def allow_llm(db: Db, import_id: UUID) -> None:
    """Enrich an import's thoughts again, with the LLM."""
    ids = await db.column(
        """
        UPDATE thought SET use_llm = true, enriched_version = 0
        WHERE import_id = :id AND NOT use_llm AND trashed_at IS NULL RETURNING id
        """,
        id=import_id,
    )
    await enqueue(db, Job.ENRICH, ids, priority=Priority.BULK)
