"""What the status says about files."""

from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.thoughts.read import load_thoughts

MOST_LOOKED_AT = 20


async def degraded(tenant: Tenant) -> list[str]:
    """Each reason for which files wait for their reader."""
    async with tenant.transaction() as db:
        ids = await db.column(f"SELECT thought_id FROM file WHERE awaits_reader LIMIT {MOST_LOOKED_AT}")
        thoughts = await load_thoughts(db, tenant, ids) if ids else {}
    return [each.file.problem for each in thoughts.values() if each.file and each.file.problem]
