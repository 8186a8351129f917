"""Put jobs on the queue, take them off, and settle them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from enum import IntEnum
from uuid import UUID, uuid4

from thoughtkeep.core.jobs.kinds import Job, JobKind, ServerJobKind
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.store.database import Db

SERVER = UUID(int=0)
"""The tenant of jobs that belong to no account."""

LEASE = timedelta(seconds=20)
FIRST_BACKOFF_SECONDS = 2
BACKOFF_FACTOR = 3
LONGEST_BACKOFF_SECONDS = 3_600

_HELD_LANE = "kind = :kind AND priority = :priority AND lease = :lease"


class Priority(IntEnum):
    LIVE = 0
    BULK = 1


@dataclass(frozen=True, slots=True)
class Batch:
    """Jobs of one lane, under one lease."""

    user_id: UUID
    kind: Job
    priority: Priority
    lease: UUID
    ids: list[int]
    subjects: list[UUID]
    attempt: int


async def enqueue(
    db: Db,
    kind: Job,
    subjects: Sequence[UUID] | None = None,
    *,
    priority: Priority = Priority.LIVE,
    delay: timedelta = timedelta(),
) -> None:
    """Queue a job for each subject, if the transaction commits.

    With None for subjects it is one job for the whole tenant, unless such a job already waits.
    """
    if subjects is None or subjects:
        await db.run(
            "SELECT enqueue(:kind, :subjects, :priority, :delay)",
            kind=kind,
            subjects=subjects,
            priority=priority,
            delay=delay,
        )


async def claim(runtime: Runtime, kinds: Sequence[JobKind | ServerJobKind]) -> Batch | None:
    """Lease the next batch of one of these kinds."""
    lease = uuid4()
    async with runtime.database.shared() as db:
        jobs = await db.all(
            "SELECT * FROM claim_jobs(:lease, :kinds, :sizes, :yields, :ttl, :max_attempts) ORDER BY id",
            lease=lease,
            kinds=[kind.name for kind in kinds],
            sizes=[kind.batch for kind in kinds],
            yields=[kind.yields_to if isinstance(kind, JobKind) else None for kind in kinds],
            ttl=LEASE,
            max_attempts=runtime.settings.max_job_attempts,
        )
    if not jobs:
        return None
    head = jobs[0]
    subjects = list(dict.fromkeys(job.subject for job in jobs if job.subject))
    ids = [job.id for job in jobs]
    name = next(kind.name for kind in kinds if kind.name == head.kind)
    return Batch(head.user_id, name, Priority(head.priority), lease, ids, subjects, head.attempts)


async def next_due(runtime: Runtime) -> timedelta | None:
    """How long until a delayed job falls due or a lease runs out. Neither sends a NOTIFY."""
    async with runtime.database.shared() as db:
        wait: timedelta | None = await db.value("SELECT next_job_due()")
    return wait


async def renew(db: Db, batch: Batch) -> bool:
    """Extend the lease. False means that it ran out and another worker has the lane."""
    return await _update_lane(db, batch, "lease_until = now() + :ttl", ttl=LEASE)


async def release(db: Db, batch: Batch) -> bool:
    """Free the lane. Only if this gives True are the jobs still ours to settle."""
    await db.run("NOTIFY jobs")  # Another worker may be waiting for this lane, or for one that yields to it.
    return await _update_lane(db, batch, "lease = NULL, lease_until = '-infinity'")


async def finish(db: Db, batch: Batch) -> None:
    await db.run("DELETE FROM job WHERE id = ANY(:ids)", ids=batch.ids)


async def postpone(db: Db, batch: Batch, seconds: float) -> None:
    """Put jobs back as if they had not been tried."""
    await db.run(
        "UPDATE job SET lease = NULL, attempts = attempts - 1, run_at = now() + :wait WHERE id = ANY(:ids)",
        ids=batch.ids,
        wait=timedelta(seconds=seconds),
    )


async def fail(db: Db, batch: Batch, error: str, max_attempts: int, least_seconds: float = 0) -> None:
    """Back off, or set the job aside. A failed batch is retried with no backoff, one job at a time."""
    backoff = min(FIRST_BACKOFF_SECONDS * BACKOFF_FACTOR ** (batch.attempt - 1), LONGEST_BACKOFF_SECONDS)
    await db.run(
        """
        UPDATE job SET lease = NULL, error = :error, run_at = now() + :wait,
                       dead_at = CASE WHEN attempts >= :max_attempts THEN now() END
        WHERE id = ANY(:ids)
        """,
        ids=batch.ids,
        error=error,
        wait=timedelta(seconds=max(least_seconds, backoff if len(batch.ids) == 1 else 0)),
        max_attempts=max_attempts,
    )


async def _update_lane(db: Db, batch: Batch, assignments: str, **values: object) -> bool:
    updated = await db.run(
        f"UPDATE lane SET {assignments} WHERE {_HELD_LANE}",
        kind=batch.kind,
        priority=batch.priority,
        lease=batch.lease,
        **values,
    )
    return updated > 0
