"""Whether the server is up, and how far along a tenant's thoughts are."""

from typing import Literal

from litestar import get, head

from thoughtkeep.core.fields import Output
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.memory.thoughts import status
from thoughtkeep.server.admission.access import PUBLIC, CurrentRuntime, CurrentTenant, HttpRequest, needs


class Health(Output):
    status: Literal["ok"] = "ok"


@get("/api/health", opt=PUBLIC)
async def get_health(runtime: CurrentRuntime) -> Health:
    """200 once the server can take a capture. It needs no key."""
    await _reach_database(runtime)
    return Health()


@head("/api/health", opt=PUBLIC, include_in_schema=False)
async def head_health(runtime: CurrentRuntime) -> None:
    """Uptime monitors often ask this way."""
    await _reach_database(runtime)


@get("/api/status", opt=needs())
async def get_status(request: HttpRequest, tenant: CurrentTenant) -> status.StoreStatus:
    """Your counts, your backlog, and anything that is degraded."""
    return await status.get_status(tenant, request.app.state.health_checks)


async def _reach_database(runtime: Runtime) -> None:
    async with runtime.database.shared() as db:
        await db.run("SELECT")


routes = [get_health, head_health, get_status]
