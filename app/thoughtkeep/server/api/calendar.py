"""The calendar feed."""

from litestar import Response, delete, get, post
from litestar.params import FromQuery

from thoughtkeep.core.tenant import Scope
from thoughtkeep.features.projects import calendar
from thoughtkeep.server.admission.access import (
    PUBLIC,
    READS_ACCOUNT,
    CurrentRuntime,
    CurrentTenant,
    HttpRequest,
    needs,
)
from thoughtkeep.server.admission.origins import base_url


@get("/api/calendar", opt=READS_ACCOUNT)
async def get_calendar_feed(tenant: CurrentTenant) -> calendar.Feed:
    """Whether you have a calendar feed."""
    return await calendar.get_feed(tenant)


@post("/api/calendar", opt=needs(Scope.ADMIN))
async def create_calendar_feed(request: HttpRequest, tenant: CurrentTenant) -> calendar.Feed:
    """Make the address of your calendar feed. An earlier one stops working."""
    return await calendar.create_feed(tenant, base_url(request))


@delete("/api/calendar", opt=needs(Scope.ADMIN))
async def revoke_calendar_feed(tenant: CurrentTenant) -> None:
    """Revoke your calendar feed."""
    await calendar.revoke_feed(tenant)


# Calendar apps send no header of ours, so the feed checks a key of its own, which is in the address.
@get(calendar.FEED_PATH, opt=PUBLIC, media_type="text/calendar")
async def read_calendar_feed(runtime: CurrentRuntime, key: FromQuery[str] = "") -> Response[bytes]:
    """Deadlines and events as iCalendar. It takes only the feed's own key."""
    return Response(await calendar.read_feed(runtime, key), media_type="text/calendar")


routes = [get_calendar_feed, create_calendar_feed, revoke_calendar_feed, read_calendar_feed]
