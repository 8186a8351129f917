"""Run the night's work on one repository now, and answer when it is done."""

from typing import Literal

from thoughtkeep.core.errors import Unavailable
from thoughtkeep.core.fields import Input
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.features.coding.repository import ensure_repository
from thoughtkeep.memory.sleep.runs import Run
from thoughtkeep.memory.sleep.start import await_run, start_run


class Upkeep(Input):
    dry_run: bool = False
    """Only count what would change."""


async def consolidate(tenant: Tenant, repo: str, upkeep: Upkeep) -> Run:
    """Draw insights from related observations."""
    return await _run(tenant, repo, "insights", upkeep)


async def maintain(tenant: Tenant, repo: str, upkeep: Upkeep) -> Run:
    """Expire what is past its time, and fold near-duplicates."""
    return await _run(tenant, repo, "maintenance", upkeep)


async def _run(tenant: Tenant, repo: str, plan: Literal["insights", "maintenance"], upkeep: Upkeep) -> Run:
    tenant.require(Scope.WRITE)
    async with tenant.transaction() as db:
        space = await ensure_repository(db, tenant, repo)
    started = await start_run(tenant, dry_run=upkeep.dry_run, space_id=space.id, plan=plan)
    run = await await_run(tenant, started.id)
    if run.state != "done":
        raise Unavailable(f"The run is {run.state}. /api/sleep/runs/{run.id} shows how far it came.")
    return run
