"""The pages of projects, the inbox and open loops."""

from uuid import UUID

from litestar import get
from litestar.params import FromPath, FromQuery

from thoughtkeep.core.llm.gateway import Purpose, available
from thoughtkeep.features.projects import calendar, offers, read, tasks
from thoughtkeep.server.admission.access import CurrentTenant
from thoughtkeep.server.web.render import Page, PageRequest, page


@get("/projects")
async def projects_page(request: PageRequest, tenant: CurrentTenant) -> Page:
    return page(
        request,
        "projects.html",
        projects=await read.list_projects(tenant),
        feed=await calendar.get_feed(tenant),
    )


@get("/projects/{id:uuid}")
async def project_page(request: PageRequest, tenant: CurrentTenant, id: FromPath[UUID]) -> Page:
    project = await read.get_project(tenant, id)
    return page(
        request,
        "project.html",
        project=project,
        offers=await offers.list_offers(tenant, id),
        has_llm=await available(tenant, Purpose.CHAT),
    )


@get("/inbox")
async def inbox_page(
    request: PageRequest, tenant: CurrentTenant, cursor: FromQuery[str | None] = None
) -> Page:
    projects = await read.active_projects(tenant)
    return page(request, "inbox.html", waiting=await tasks.inbox(tenant, cursor=cursor), projects=projects)


@get("/loops")
async def loops_page(
    request: PageRequest, tenant: CurrentTenant, cursor: FromQuery[str | None] = None
) -> Page:
    return page(request, "loops.html", loops=await tasks.open_loops(tenant, cursor=cursor))


routes = [projects_page, project_page, inbox_page, loops_page]
