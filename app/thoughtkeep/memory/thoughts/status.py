"""How much a tenant has stored, how much of it still waits, and what is not working."""

from collections.abc import Awaitable, Callable, Sequence

from thoughtkeep.core.fields import Output
from thoughtkeep.core.jobs.kinds import Job
from thoughtkeep.core.tenant import Tenant

HealthCheck = Callable[[Tenant], Awaitable[list[str]]]


class StoreStatus(Output):
    thoughts: int
    """Thoughts and notes outside the trash."""
    pending_embedding: int
    """Those that are found only by keyword so far."""
    pending: int
    """Those that are not fully enriched."""
    failed: int
    """Jobs that were set aside. `/api/jobs/failed` lists them."""
    degraded: list[str]
    """A sentence for each thing that does not work as it should."""


async def get_status(tenant: Tenant, checks: Sequence[HealthCheck]) -> StoreStatus:
    async with tenant.transaction() as db:
        counts = await db.one(
            """
            SELECT count(*) AS thoughts,
                   count(*) FILTER (WHERE embedded_version < version) AS pending_embedding,
                   count(*) FILTER (WHERE least(embedded_version, enriched_version) < version OR id IN (
                       SELECT subject FROM job WHERE kind = :concluding AND dead_at IS NULL)) AS pending,
                   (SELECT count(*) FROM job WHERE dead_at IS NOT NULL) AS failed
            FROM thought WHERE trashed_at IS NULL
            """,
            concluding=Job.CONCLUDE,
        )
    degraded = tenant.runtime.models.degraded(tenant.language)
    for check in checks:
        degraded += await check(tenant)
    return StoreStatus(**counts._asdict(), degraded=list(dict.fromkeys(degraded)))
