"""Background jobs that failed, and the queue as a whole."""

from typing import Annotated
from uuid import UUID

from litestar import get, post
from litestar.params import FromPath, JSONBody
from pydantic import Field

from thoughtkeep.core.fields import Input, Output, Page
from thoughtkeep.core.jobs import failed
from thoughtkeep.server.admission.access import (
    OPERATOR,
    READS_ACCOUNT,
    WRITES_ACCOUNT,
    CurrentRuntime,
    CurrentTenant,
)


class RetryRequest(Input):
    ids: list[Annotated[int, Field(ge=0, le=2**53)]] | None = Field(None, fail_fast=True)
    """All failed jobs, by default."""


class Retried(Output):
    retried: int


@get("/api/jobs/failed", opt=READS_ACCOUNT)
async def list_failed_jobs(tenant: CurrentTenant) -> Page[failed.FailedJob]:
    """Your jobs that were set aside after failing."""
    return Page(items=await failed.failed_jobs(tenant.runtime, tenant.id))


@post("/api/jobs/retry", opt=WRITES_ACCOUNT, status_code=200)
async def retry_jobs(tenant: CurrentTenant, data: JSONBody[RetryRequest | None] = None) -> Retried:
    """Try your failed jobs again."""
    return Retried(retried=await failed.retry_failed(tenant.runtime, tenant.id, data.ids if data else None))


@get("/api/admin/queue", opt=OPERATOR)
async def get_queue(runtime: CurrentRuntime) -> Page[failed.LaneCount]:
    """Waiting and failed jobs, by user and kind. The server's own have the nil UUID."""
    return Page(items=await failed.queue_overview(runtime))


@post("/api/admin/queue/{user_id:uuid}/retry", status_code=200, opt=OPERATOR)
async def retry_users_jobs(runtime: CurrentRuntime, user_id: FromPath[UUID]) -> Retried:
    """Try one user's failed jobs again."""
    return Retried(retried=await failed.retry_failed(runtime, user_id))


routes = [list_failed_jobs, retry_jobs, get_queue, retry_users_jobs]
