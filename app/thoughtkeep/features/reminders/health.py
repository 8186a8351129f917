"""What the status says about reminders."""

from thoughtkeep.core.tenant import Tenant


async def degraded(tenant: Tenant) -> list[str]:
    """Each way in which the latest delivery to a device failed."""
    async with tenant.transaction() as db:
        failures = await db.column("SELECT DISTINCT failure FROM push_subscription WHERE failure IS NOT NULL")
    return [
        f"A reminder did not reach a device ({failure}). If that lasts, turn its reminders off and on."
        for failure in failures
    ]
