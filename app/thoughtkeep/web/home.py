"""Home: what is open, what is coming, what is new, and what the night did."""

from datetime import UTC, datetime

from litestar import get

from thoughtkeep.accounts.sessions import extend_session
from thoughtkeep.capture.browse import ThoughtFilter, list_thoughts
from thoughtkeep.capture.status import get_status
from thoughtkeep.edge.access import CurrentTenant
from thoughtkeep.enrich.browse import EventFilter, list_events
from thoughtkeep.overview.counts import count_memory
from thoughtkeep.projects.tasks import open_loops
from thoughtkeep.sleep.actions import list_actions
from thoughtkeep.sleep.runs import Paging, latest_run
from thoughtkeep.web.render import Page, PageRequest, page

RECENT = 8
FEW = 4


@get("/")
async def home_page(request: PageRequest, tenant: CurrentTenant) -> Page:
    await extend_session(tenant)
    now, run = datetime.now(UTC), await latest_run(tenant)
    # A vague span that is under way, such as "this year", is not coming up.
    events = (await list_events(tenant, EventFilter(since=now))).items
    coming = [event for event in events if event.start > now or event.precision in ("exact", "day")]
    return page(
        request,
        "home.html",
        now=now,
        counts=await count_memory(tenant),
        status=await get_status(tenant, request.app.state.health_checks),
        recent=(await list_thoughts(tenant, ThoughtFilter(limit=RECENT))).items,
        loops=(await open_loops(tenant, FEW)).items,
        coming=coming[:FEW],
        run=run,
        actions=await list_actions(tenant, run.id, Paging(limit=FEW)) if run else None,
    )


routes = [home_page]
