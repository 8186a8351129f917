"""The nightly backup: when it is due, and when it has failed or is overdue."""

import logging
from datetime import UTC, datetime, timedelta

from thoughtkeep.core.errors import DatabaseUnavailable, Problem
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.settings import Settings
from thoughtkeep.core.store.database import Row, direct_connection
from thoughtkeep.ops.backup.create import create_backup, prune_backups

log = logging.getLogger(__name__)

# One night may be missed by a machine that was off.
OVERDUE_AFTER = timedelta(hours=48)


async def back_up_if_due(runtime: Runtime) -> None:
    """Make a backup unless there is one since the backup hour last struck."""
    settings = runtime.settings
    last_night = last_strike(settings.backup_hour, datetime.now(UTC).astimezone())
    if not settings.nightly_backup or (await backup_state(runtime)).fresh_at >= last_night:
        return
    async with direct_connection(runtime.admin_url) as admin:
        # On a new machine, backups of an empty store must not push out those that wait to be restored.
        if await admin.fetchval(
            "UPDATE backup_state SET fresh_at = now() WHERE NOT EXISTS (SELECT FROM account) RETURNING true"
        ):
            return
    try:
        backup = await create_backup(runtime)
    except DatabaseUnavailable:
        raise
    except Problem as problem:
        # The status shows it, and the next hour tries again.
        log.error("The nightly backup failed. %s", problem.detail)
        return
    log.info("Made the backup %s", backup.path)
    await prune_backups(runtime, settings.backups_kept)


def last_strike(hour: int, now: datetime) -> datetime:
    """The last moment at which the clock showed this hour."""
    today = now.replace(hour=hour, minute=0, second=0, microsecond=0)
    return today if today <= now else today - timedelta(days=1)


async def backup_state(runtime: Runtime) -> Row:
    """When the backups were last `fresh_at`, and the `failure` of the last attempt."""
    async with runtime.database.shared() as db:
        return await db.one("SELECT fresh_at, failure FROM backup_state")


async def backup_trouble(runtime: Runtime, *, with_cause: bool) -> list[str]:
    """What the status says of backups. The cause names paths, so it is for operators."""
    state = await backup_state(runtime)
    trouble = describe_trouble(runtime.settings, state.fresh_at, state.failure, with_cause=with_cause)
    return [trouble] if trouble else []


def describe_trouble(
    settings: Settings, fresh_at: datetime, failure: str | None, *, with_cause: bool
) -> str | None:
    """A sentence if the last backup failed, or if one is overdue."""
    if failure:
        return f"The last backup failed. {failure}" if with_cause else "The last backup failed."
    if settings.nightly_backup and datetime.now(UTC) - fresh_at > OVERDUE_AFTER:
        return f"A backup is overdue: there has been none since {fresh_at:%Y-%m-%d}."
    return None
