"""See the queue, and retry the jobs that were set aside."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from uuid import UUID

from thoughtkeep.core.fields import Output
from thoughtkeep.core.jobs.kinds import Job
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.store.database import Db

MAX_LISTED = 500


class FailedJob(Output):
    id: int
    kind: str
    subject: UUID | None
    """What the job was about: usually a thought."""
    attempts: int
    error: str
    failed_at: datetime


class LaneCount(Output):
    user_id: UUID
    kind: str
    waiting: int
    failed: int
    oldest: datetime | None


async def failed_jobs(runtime: Runtime, user_id: UUID) -> list[FailedJob]:
    async with runtime.database.transaction(user_id) as db:
        rows = await db.all(
            """
            SELECT id, kind, subject, attempts, error, dead_at AS failed_at FROM job
            WHERE dead_at IS NOT NULL ORDER BY id DESC LIMIT :limit
            """,
            limit=MAX_LISTED,
        )
    return [FailedJob.model_validate(row, from_attributes=True) for row in rows]


async def retry_failed(runtime: Runtime, user_id: UUID, ids: list[int] | None = None) -> int:
    """Give these failed jobs, or all of them, a fresh set of attempts."""
    async with runtime.database.transaction(user_id) as db:
        retried = await db.run(
            """
            UPDATE job SET dead_at = NULL, error = NULL, attempts = 0, run_at = now()
            WHERE dead_at IS NOT NULL AND (:ids::bigint[] IS NULL OR id = ANY(:ids))
            """,
            ids=ids,
        )
        await db.run("NOTIFY jobs")
    return retried


async def drop_failed(db: Db, subjects: Sequence[UUID], kinds: Iterable[Job] = Job) -> None:
    """Forget the jobs that were set aside for these subjects."""
    await db.run(
        "DELETE FROM job WHERE dead_at IS NOT NULL AND subject = ANY(:ids) AND kind = ANY(:kinds)",
        ids=list(subjects),
        kinds=list(kinds),
    )


async def queue_overview(runtime: Runtime) -> list[LaneCount]:
    """Every tenant's backlog, for the operator."""
    async with runtime.database.shared() as db:
        rows = await db.all("SELECT * FROM queue_overview()")
    return [LaneCount.model_validate(row, from_attributes=True) for row in rows]
