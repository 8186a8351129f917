"""Carry out a run, recording each step as it ends, so that a killed run resumes after the last."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import UTC, datetime
from uuid import UUID

from asyncpg import IntegrityConstraintViolationError

from thoughtkeep.core.errors import DatabaseUnavailable, Problem
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.sleep.changes import load_changes, settle_changes
from thoughtkeep.memory.sleep.night import Counts, Night
from thoughtkeep.memory.sleep.runs import Step
from thoughtkeep.memory.sleep.steps import REFRESH, ROUTINES

RACES_LOST = 3


async def perform(tenant: Tenant, run_id: UUID) -> None:
    async with tenant.transaction() as db:
        run = await db.first(
            """
            UPDATE sleep_run SET state = 'running', error = NULL, started_at = coalesce(started_at, now())
            WHERE id = :id AND state <> 'done' RETURNING *
            """,
            id=run_id,
        )
    if run is None:
        return
    if run.space_id:
        tenant = replace(tenant, grant=replace(tenant.grant, space_ids=(run.space_id,)))
    night = Night(tenant, run.started_at, run.id, run.dry_run)
    try:
        # A resumed run cannot tell which changes its first steps saw, and leaves them all for the next.
        if run.plan != "insights" and not run.steps:
            async with night.transaction() as db:
                night.dealt_with["upkeep"] = (await load_changes(db, "upkeep")).notes
        for name, step in list(ROUTINES[run.plan].items())[len(run.steps) :]:
            began = time.perf_counter()
            counts = await _take(step, night)
            record = Step(name=name, counts=counts, seconds=round(time.perf_counter() - began, 3))
            await _record(night, "steps = steps || :step::jsonb", step=record.model_dump())
        await _settle(night)
    except DatabaseUnavailable:
        raise
    except Exception as error:
        cause = error.code if isinstance(error, Problem) else type(error).__name__
        await _record(night, "state = 'failed', error = :cause", cause=cause)
        raise
    await _record(night, "state = 'done', finished_at = now()")


async def refresh(tenant: Tenant) -> None:
    """Between nights, bring the communities up to date. It hides nothing, so it needs no record."""
    night = Night(tenant, datetime.now(UTC))
    for step in REFRESH.values():
        await _take(step, night)
    await _settle(night)


async def _settle(night: Night) -> None:
    """A run for one space has not dealt with the changes in the others."""
    if night.tenant.grant.space_ids is None and any(night.dealt_with.values()):
        async with night.transaction() as db:
            for reader, notes in night.dealt_with.items():
                await settle_changes(db, reader, notes)


async def _take(step: Callable[[Night], Awaitable[Counts]], night: Night) -> Counts:
    """A step holds no lock while it thinks. If what it read is purged meanwhile, a foreign key says so."""
    for _ in range(RACES_LOST):
        try:
            return await step(night)
        except IntegrityConstraintViolationError:
            night.shared.clear()
    return await step(night)


async def _record(night: Night, assignments: str, **values: object) -> None:
    async with night.tenant.transaction() as db:
        await db.run(f"UPDATE sleep_run SET {assignments} WHERE id = :id", id=night.run_id, **values)
