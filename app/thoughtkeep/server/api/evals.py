"""Benchmark runs, which the harness in `evals/` sends."""

from typing import Annotated
from uuid import UUID

from litestar import get, post
from litestar.params import FromPath, FromQuery, JSONBody, QueryParameter

from thoughtkeep.core.fields import Page
from thoughtkeep.ops import eval_runs
from thoughtkeep.ops.eval_runs import EvalRun, NewEvalRun
from thoughtkeep.server.admission.access import OPERATOR, CurrentTenant


@post("/api/admin/evals", opt=OPERATOR)
async def keep_eval_run(tenant: CurrentTenant, data: JSONBody[NewEvalRun]) -> EvalRun:
    """Keep the figures of a benchmark run."""
    return await eval_runs.keep_run(tenant, data)


@get("/api/admin/evals", opt=OPERATOR)
async def list_eval_runs(
    tenant: CurrentTenant,
    limit: Annotated[int, QueryParameter(ge=1, le=100)] = 20,
    cursor: FromQuery[str | None] = None,
) -> Page[EvalRun]:
    """The benchmark runs that you sent, newest first."""
    return await eval_runs.list_runs(tenant, limit, cursor)


@get("/api/admin/evals/{id:uuid}", opt=OPERATOR)
async def get_eval_run(tenant: CurrentTenant, id: FromPath[UUID]) -> EvalRun:
    """One benchmark run."""
    return await eval_runs.get_run(tenant, id)


routes = [keep_eval_run, list_eval_runs, get_eval_run]
