"""The copy of the master key that its operator keeps elsewhere. Only once there is one does the key move."""

import logging
import secrets
from pathlib import Path

from thoughtkeep.core.errors import CannotStart, Invalid
from thoughtkeep.core.jobs.kinds import Job
from thoughtkeep.core.jobs.queue import SERVER, enqueue
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.sealing import custody
from thoughtkeep.core.sealing.master import key_file, key_folder, old_key_file, read_master_keys
from thoughtkeep.core.settings import Settings
from thoughtkeep.core.store.database import direct_connection
from thoughtkeep.core.store.schema import KEY_LOCK
from thoughtkeep.core.tenant import Tenant

log = logging.getLogger(__name__)

# Enough to show that the copy is at hand, so that the key itself never crosses the network.
PROOF_LENGTH = 8
HOW_TO_CONFIRM = (
    "Save what `thoughtkeep master-key show` prints away from this machine, and give that copy to "
    "`thoughtkeep master-key confirm`."
)


async def lacks_recovery_copy(runtime: Runtime) -> bool:
    async with runtime.database.shared() as db:
        return bool(await db.value("SELECT lacks_recovery_copy()"))


async def is_asked_for_copy(tenant: Tenant) -> bool:
    return tenant.is_admin and await lacks_recovery_copy(tenant.runtime)


def refuse_copy_at(settings: Settings, path: Path) -> None:
    """Refuse a file that would be lost with the key, or stolen with the data."""
    real = path.resolve()
    if real == key_file(settings).resolve() or real.is_relative_to(key_folder().resolve()):
        raise Invalid(f"That is the key's own file, not a copy. {HOW_TO_CONFIRM}")
    if custody.lies_with_data(settings, path):
        raise Invalid("That copy lies with the data or the backups, which it opens. Move it elsewhere.")


async def confirm_copy(runtime: Runtime, copy: str, *, whole: bool) -> None:
    """Check a copy, or only its start, against the current key, and stop asking for one."""
    length = None if whole else PROOF_LENGTH
    given = [word.encode(errors="replace") for word in copy.strip()[:length].replace(",", " ").split()]
    async with direct_connection(runtime.admin_url) as admin, admin.transaction():
        await admin.execute(KEY_LOCK)
        current = read_master_keys(runtime.settings)[0][:length].encode()
        if not any(secrets.compare_digest(word, current) for word in given):
            raise Invalid(
                "That is not the current master key. Copy it again from `thoughtkeep master-key show`.",
                code="wrong_master_key",
            )
        await admin.execute("UPDATE master_key SET confirmed_at = now()")
    # The server moves it, since a command may run with another configuration folder than the server's.
    async with runtime.database.transaction(SERVER) as db:
        await enqueue(db, Job.MOVE_MASTER_KEY)


async def move_confirmed_key(runtime: Runtime) -> None:
    """Move the key out of the data folder, or finish a move that was interrupted."""
    if not old_key_file(runtime.settings).exists():
        return
    async with direct_connection(runtime.admin_url) as admin, admin.transaction():
        await admin.execute(KEY_LOCK)
        try:
            if not await admin.fetchval("SELECT lacks_recovery_copy()") and custody.move_key_out(
                runtime.settings
            ):
                log.warning("Moved the master key to %s.", key_file(runtime.settings))
        except (CannotStart, OSError) as error:
            log.warning("The master key is still in the data folder. %s", error)
