"""What the status says of backups."""

from thoughtkeep.ops.backup.nightly import backup_trouble
from thoughtkeep.tenant import Tenant


async def degraded(tenant: Tenant) -> list[str]:
    trouble = await backup_trouble(tenant.runtime, with_cause=tenant.is_admin)
    return [trouble] if trouble else []
