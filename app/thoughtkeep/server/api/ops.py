"""Erasing the caller's account, and the operator's metrics."""

from litestar import Response, delete, get
from litestar.params import FromQuery

from thoughtkeep.core.tenant import Scope
from thoughtkeep.ops import metrics
from thoughtkeep.ops.erase import erase_own_account
from thoughtkeep.server.admission.access import OPERATOR, CurrentRuntime, CurrentTenant, needs


@delete("/api/account", opt=needs(Scope.ADMIN))
async def erase_account(tenant: CurrentTenant, confirm: FromQuery[str] = "") -> None:
    """Erase your account, its key and all that it holds, for good. Give your email address as `confirm`."""
    await erase_own_account(tenant, confirm)


@get("/api/admin/metrics", opt=OPERATOR, media_type="text/plain")
async def get_metrics(runtime: CurrentRuntime) -> Response[str]:
    """Metrics in Prometheus's text format."""
    return Response(await metrics.render_metrics(runtime), media_type="text/plain; version=0.0.4")


routes = [erase_account, get_metrics]
