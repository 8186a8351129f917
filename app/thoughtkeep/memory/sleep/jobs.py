"""Runs and refreshes are jobs of one kind and priority. They share a lane, so a user's never overlap."""

from datetime import UTC, datetime, timedelta
from uuid import UUID

from thoughtkeep.core.jobs.kinds import Job, JobKind, NotYet
from thoughtkeep.core.jobs.queue import enqueue
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.store.database import direct_connection
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.sleep.perform import perform, refresh
from thoughtkeep.memory.sleep.repair import withdraw_outdated

CRON_JOB = "thoughtkeep-sleep"
EVERY_FIVE_MINUTES = "*/5 * * * *"
# A run that is asked for just after a capture should see it enriched, but not wait for a whole import.
ENRICHMENT_GRACE = timedelta(seconds=20)
RETRY_SECONDS = 0.5


async def _sleep(tenant: Tenant, run_ids: list[UUID]) -> None:
    if tenant.runtime.models.loading(tenant.language):
        raise NotYet(RETRY_SECONDS)
    if not run_ids:
        return await refresh(tenant)
    async with tenant.transaction() as db:
        too_early = await db.value(
            """
            SELECT EXISTS (SELECT FROM job WHERE kind = ANY(:kinds) AND dead_at IS NULL)
            FROM sleep_run WHERE id = :id AND created_at > now() - :grace::interval
            """,
            kinds=[Job.EMBED, Job.CONCLUDE, Job.ENRICH],
            id=run_ids[0],
            grace=ENRICHMENT_GRACE,
        )
    if too_early:
        raise NotYet(RETRY_SECONDS)
    return await perform(tenant, run_ids[0])


async def _plan_refresh(tenant: Tenant, thought_ids: list[UUID]) -> None:
    async with tenant.transaction() as db:
        await withdraw_outdated(db, datetime.now(UTC), thought_ids)
        await enqueue(db, Job.SLEEP, delay=timedelta(seconds=tenant.settings.community_refresh_seconds))


async def on_start(runtime: Runtime) -> None:
    """Hand pg_cron the operator's hour and interval."""
    settings = runtime.settings
    command = f"SELECT public.queue_due_sleep({settings.sleep_hour}, {settings.insight_interval_hours})"
    async with direct_connection(runtime.admin_url) as connection:
        await connection.execute("SELECT cron.schedule($1, $2, $3)", CRON_JOB, EVERY_FIVE_MINUTES, command)


KINDS = [
    JobKind(Job.SLEEP, _sleep),
    JobKind(Job.PLAN_REFRESH, _plan_refresh, batch=500, after=(Job.ENRICH, Job.IMPROVE, Job.CHANGED)),
]
