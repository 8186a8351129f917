"""The record of sleep: each run, and what each of its steps did."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import Field

from thoughtkeep.core.errors import NotFound
from thoughtkeep.core.fields import Input, Output, Page
from thoughtkeep.core.store.cursors import read_cursor, write_cursor
from thoughtkeep.core.store.database import Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.sleep.steps import Routine
from thoughtkeep.memory.thoughts.browse import page_size

# A run that kept killing its worker never got to say that it failed.
_RUNS = """
    SELECT r.*, (SELECT error FROM job WHERE subject = r.id AND dead_at IS NOT NULL) AS fatal FROM sleep_run r
"""


class Step(Output):
    name: str
    counts: dict[str, int]
    """What it changed, or in a dry run would change."""
    seconds: float


class Run(Output):
    id: UUID
    user_id: UUID
    space_id: UUID | None
    """Null if it is for every space."""
    plan: Routine
    scheduled: bool
    """Whether the clock started it."""
    dry_run: bool
    state: Literal["queued", "running", "done", "failed"]
    error: str | None
    """The code of a failure. The queue tries again, from the step that failed."""
    steps: list[Step]
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


class Paging(Input):
    limit: int | None = Field(None, ge=1)
    cursor: str | None = None


async def get_run(tenant: Tenant, run_id: UUID) -> Run:
    async with tenant.transaction() as db:
        row = await db.first(f"{_RUNS} WHERE id = :id", id=run_id)
    if row is None:
        raise NotFound(
            "You have no run with that id. `GET /api/sleep/runs` lists them.", code="run_not_found"
        )
    return _open(tenant, row)


async def latest_run(tenant: Tenant) -> Run | None:
    """The last whole night that was not a dry run."""
    async with tenant.transaction() as db:
        row = await db.first(f"{_RUNS} WHERE plan = 'night' AND NOT dry_run ORDER BY created_at DESC LIMIT 1")
    return _open(tenant, row) if row else None


async def list_runs(tenant: Tenant, paging: Paging) -> Page[Run]:
    """Newest first."""
    limit = page_size(tenant.settings, paging.limit)
    before, before_id = (
        read_cursor(tenant.keys, "runs", paging.cursor) if paging.cursor else ("infinity", None)
    )
    async with tenant.transaction() as db:
        rows = await db.all(
            f"{_RUNS} WHERE (created_at, id) < (:before::text::timestamptz, :before_id)"
            " ORDER BY created_at DESC, id DESC LIMIT :limit + 1",
            before=before,
            before_id=before_id,
            limit=limit,
        )
    page = Page[Run](items=[_open(tenant, row) for row in rows[:limit]])
    if len(rows) > limit:
        page.next_cursor = write_cursor(tenant.keys, "runs", [rows[-2].created_at, str(rows[-2].id)])
    return page


def _open(tenant: Tenant, row: Row) -> Run:
    fields = row._asdict()
    fields |= {name: tenant.localize(fields[name]) for name in ("created_at", "started_at", "finished_at")}
    if row.fatal:
        fields |= {"state": "failed", "error": row.fatal}
    return Run.model_validate(fields)
