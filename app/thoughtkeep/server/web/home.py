"""Home: what is open, what is coming, what is new, and what the night did."""

from datetime import UTC, datetime

from litestar import get

from thoughtkeep.accounts.sessions import extend_session
from thoughtkeep.features.explore.counts import count_memory
from thoughtkeep.features.explore.first_steps import is_newcomer
from thoughtkeep.features.projects.tasks import pressing_loops
from thoughtkeep.memory.graph.agenda import load_agenda
from thoughtkeep.memory.sleep.runs import Paging, latest_run
from thoughtkeep.memory.sleep.undoable import list_actions
from thoughtkeep.memory.thoughts.browse import ThoughtFilter, list_thoughts
from thoughtkeep.memory.thoughts.status import get_status
from thoughtkeep.ops.recovery_copy import is_asked_for_copy
from thoughtkeep.server.admission.access import CurrentTenant
from thoughtkeep.server.web.render import Page, PageRequest, page
from thoughtkeep.server.web.welcome import steps_done

RECENT = 8
FEW = 4


@get("/")
async def home_page(request: PageRequest, tenant: CurrentTenant) -> Page:
    await extend_session(tenant)
    now, run = datetime.now(UTC), await latest_run(tenant)
    async with tenant.transaction() as db:
        coming = await load_agenda(db, tenant, now, FEW)
    return page(
        request,
        "home.html",
        now=now,
        lacks_copy=await is_asked_for_copy(tenant),
        steps=await steps_done(tenant) if await is_newcomer(tenant) else {},
        counts=await count_memory(tenant),
        status=await get_status(tenant, request.app.state.health_checks),
        recent=(await list_thoughts(tenant, ThoughtFilter(limit=RECENT))).items,
        loops=await pressing_loops(tenant, FEW),
        coming=coming,
        run=run,
        actions=await list_actions(tenant, run.id, Paging(limit=FEW)) if run else None,
    )


routes = [home_page]
