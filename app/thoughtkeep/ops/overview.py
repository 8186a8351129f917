"""The whole store at a glance, for its operator."""

from datetime import datetime

from thoughtkeep.core.fields import Output
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.store.database import direct_connection
from thoughtkeep.ops.backup.folder import list_backups
from thoughtkeep.ops.backup.nightly import backup_trouble
from thoughtkeep.ops.doctor.machine import answers, check_models


class ServerOverview(Output):
    address: str
    running: bool
    accounts: int
    thoughts: int
    pending: int
    """Thoughts that are not fully enriched."""
    failed: int
    """Jobs that were set aside."""
    database_bytes: int
    last_backup: datetime | None
    degraded: list[str]


async def server_overview(runtime: Runtime, address: str) -> ServerOverview:
    async with direct_connection(runtime.admin_url) as admin:
        counts = await admin.fetchrow(
            """
            SELECT (SELECT count(*) FROM account) AS accounts, count(*) AS thoughts,
                   count(*) FILTER (WHERE least(embedded_version, enriched_version) < version) AS pending,
                   (SELECT count(dead_at) FROM job) AS failed,
                   pg_database_size(current_database()) AS database_bytes
            FROM thought WHERE trashed_at IS NULL
            """
        )
    backups, _ = list_backups(runtime.settings)
    models = check_models(runtime.settings)
    degraded = [] if models.state == "ok" else [models.detail]
    return ServerOverview(
        address=address,
        running=await answers(address),
        last_backup=backups[0].manifest.created_at if backups else None,
        degraded=degraded + await backup_trouble(runtime, with_cause=True),
        **counts,
    )
