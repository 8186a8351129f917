"""The results of the benchmark harness. The server only keeps them; it never runs a benchmark."""

from datetime import datetime
from uuid import UUID, uuid4

from pydantic import Field, FiniteFloat

from thoughtkeep.core.errors import NotFound
from thoughtkeep.core.fields import Input, Name, Output, Page
from thoughtkeep.core.store.cursors import read_cursor, write_cursor
from thoughtkeep.core.store.database import Row
from thoughtkeep.core.tenant import Tenant

MAX_FIGURES = 2_000


class EvalFigure(Input):
    system: Name
    """What was measured: `thoughtkeep`, or a peer."""
    case: Name
    """On what: a data set and a mode, or a store's size."""
    metric: Name
    value: FiniteFloat


class NewEvalRun(Input):
    benchmark: Name
    label: Name | None = None
    setup: dict[str, Name] = Field({}, fail_fast=True)
    """The commit, the hardware and its load."""
    figures: list[EvalFigure] = Field(max_length=MAX_FIGURES, fail_fast=True)


class EvalRun(Output):
    id: UUID
    created_at: datetime
    benchmark: str
    label: str | None
    setup: dict[str, str]
    figures: list[EvalFigure]


async def keep_run(tenant: Tenant, run: NewEvalRun) -> EvalRun:
    """Store a finished run."""
    run_id = uuid4()
    content = tenant.keys.seal_json(run, "eval_run.content", run_id)
    async with tenant.transaction() as db:
        row = await db.one(
            "INSERT INTO eval_run (id, content) VALUES (:id, :content) RETURNING *",
            id=run_id,
            content=content,
        )
    return _run_of(tenant, row)


async def get_run(tenant: Tenant, run_id: UUID) -> EvalRun:
    """One of the caller's runs."""
    async with tenant.transaction() as db:
        row = await db.first("SELECT * FROM eval_run WHERE id = :id", id=run_id)
    if row is None:
        raise NotFound("No run has that id. List them at /api/admin/evals.", code="eval_run_not_found")
    return _run_of(tenant, row)


async def list_runs(tenant: Tenant, limit: int = 20, cursor: str | None = None) -> Page[EvalRun]:
    """The caller's runs, newest first."""
    before = datetime.fromisoformat(read_cursor(tenant.keys, "eval_runs", cursor)) if cursor else None
    async with tenant.transaction() as db:
        rows = await db.all(
            "SELECT * FROM eval_run WHERE created_at < coalesce(:before, timestamptz 'infinity')"
            " ORDER BY created_at DESC LIMIT :limit",
            before=before,
            limit=limit + 1,
        )
    more = write_cursor(tenant.keys, "eval_runs", rows[limit - 1].created_at) if len(rows) > limit else None
    return Page(items=[_run_of(tenant, row) for row in rows[:limit]], next_cursor=more)


def _run_of(tenant: Tenant, row: Row) -> EvalRun:
    content = tenant.keys.unseal_json(row.content, "eval_run.content", row.id)
    return EvalRun(id=row.id, created_at=tenant.localize(row.created_at), **content)
