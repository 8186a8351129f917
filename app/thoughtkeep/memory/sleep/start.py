"""Ask for a run, and wait for it. The worker does the work, as it does for the clock."""

import asyncio
import time
from collections import Counter, defaultdict
from typing import Literal
from uuid import UUID

from thoughtkeep.accounts.accounts import list_accounts
from thoughtkeep.core.errors import Forbidden
from thoughtkeep.core.fields import Input, Name, Output
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.tenant import Scope, Tenant, load_tenant
from thoughtkeep.memory.sleep.runs import Run, Step, get_run
from thoughtkeep.memory.sleep.steps import Routine
from thoughtkeep.memory.spaces.spaces import space_ids

POLL_SECONDS = 0.1
LONGEST_WAIT_SECONDS = 600


class _Request(Input):
    wait: bool = False
    """Answer when it is done, or after ten minutes with the run as it then stands."""
    dry_run: bool = False
    """Count what would change, and change nothing."""


class RunRequest(_Request):
    space: Name | None = None
    """All spaces, by default."""
    plan: Routine = "night"
    """`maintenance` leaves the communities out, and `insights` does only those."""


class ConsolidationRequest(_Request):
    user_id: UUID | None = None
    """All users, by default."""


class Consolidation(Output):
    """The runs of one user or of all, and their sum."""

    state: Literal["queued", "running", "done", "failed"]
    dry_run: bool
    steps: list[Step]
    runs: list[Run]


async def start_run(
    tenant: Tenant, *, dry_run: bool = False, space_id: UUID | None = None, plan: Routine = "night"
) -> Run:
    tenant.require(Scope.WRITE)
    if tenant.grant.space_ids is not None and space_id not in tenant.grant.space_ids:
        raise Forbidden("This key is limited to some spaces. Name one of those.", code="space_not_allowed")
    async with tenant.transaction() as db:
        run_id = await db.value(
            "SELECT queue_sleep(current_tenant(), :plan, :space_id, :dry_run)",
            plan=plan,
            space_id=space_id,
            dry_run=dry_run,
        )
    return await get_run(tenant, run_id)


async def await_run(tenant: Tenant, run_id: UUID, seconds: float = LONGEST_WAIT_SECONDS) -> Run:
    """The run once it is done or has failed, or as it stands when the time is up."""
    deadline = time.monotonic() + seconds
    while True:
        run = await get_run(tenant, run_id)
        if run.state in ("done", "failed") or time.monotonic() > deadline:
            return run
        await asyncio.sleep(POLL_SECONDS)


async def request_run(tenant: Tenant, request: RunRequest) -> Run:
    (space_id,) = await space_ids(tenant, [request.space]) if request.space else [None]
    run = await start_run(tenant, dry_run=request.dry_run, space_id=space_id, plan=request.plan)
    return await await_run(tenant, run.id) if request.wait else run


async def consolidate(runtime: Runtime, request: ConsolidationRequest) -> Consolidation:
    """The operator's way to start a night. Each user's run is a job of its own."""
    user_ids = [request.user_id] if request.user_id else [each.id for each in await list_accounts(runtime)]
    tenants = [await load_tenant(runtime, user_id) for user_id in user_ids]
    runs = [await start_run(tenant, dry_run=request.dry_run) for tenant in tenants]
    if request.wait:
        deadline = time.monotonic() + LONGEST_WAIT_SECONDS
        runs = [
            await await_run(tenant, run.id, deadline - time.monotonic())
            for tenant, run in zip(tenants, runs, strict=True)
        ]
    states = {run.state for run in runs}
    state = next((each for each in ("failed", "running", "queued") if each in states), "done")
    return Consolidation(state=state, dry_run=request.dry_run, steps=_summed(runs), runs=runs)


def _summed(runs: list[Run]) -> list[Step]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    seconds: dict[str, float] = defaultdict(float)
    for step in (step for run in runs for step in run.steps):
        counts[step.name].update(step.counts)
        seconds[step.name] += step.seconds
    return [Step(name=name, counts=counts[name], seconds=round(seconds[name], 3)) for name in counts]
