"""What the status says of backups."""

from thoughtkeep.core.tenant import Tenant
from thoughtkeep.ops.backup.nightly import backup_trouble


async def degraded(tenant: Tenant) -> list[str]:
    return await backup_trouble(tenant.runtime, with_cause=tenant.is_admin)
