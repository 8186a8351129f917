"""The server's own background work."""

from thoughtkeep.core.jobs.kinds import Job, ServerJobKind
from thoughtkeep.core.jobs.queue import SERVER, enqueue
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.store.database import direct_connection
from thoughtkeep.ops.backup.erasures import record_erasures
from thoughtkeep.ops.backup.folder import backup_dir
from thoughtkeep.ops.backup.nightly import back_up_if_due
from thoughtkeep.ops.backup.restore import finish_restore
from thoughtkeep.ops.erase import erase_ownerless_graphs
from thoughtkeep.ops.recovery_copy import move_confirmed_key


async def _follow_erasures(runtime: Runtime) -> None:
    await erase_ownerless_graphs(runtime.admin_url)
    async with direct_connection(runtime.admin_url) as admin:
        await record_erasures(admin, backup_dir(runtime.settings))


KINDS = [
    ServerJobKind(Job.BACKUP, back_up_if_due),
    ServerJobKind(Job.RECORD_ERASURES, _follow_erasures),
    ServerJobKind(Job.FINISH_RESTORE, finish_restore),
    ServerJobKind(Job.MOVE_MASTER_KEY, move_confirmed_key),
]


async def on_start(runtime: Runtime) -> None:
    """Catch up on a move of the key, and on a backup that fell due while the server was off."""
    await move_confirmed_key(runtime)
    async with runtime.database.transaction(SERVER) as db:
        await enqueue(db, Job.BACKUP)
