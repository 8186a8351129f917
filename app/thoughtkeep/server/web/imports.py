"""Import and export. The page's script uploads; the reports are rendered here."""

from uuid import UUID

from litestar import get
from litestar.params import FromPath

from thoughtkeep.features.transfer.imports import get_import, list_imports
from thoughtkeep.server.admission.access import CurrentTenant
from thoughtkeep.server.web.render import Page, PageRequest, page


@get("/import")
async def import_page(request: PageRequest, tenant: CurrentTenant) -> Page:
    return page(request, "import.html", imports=await list_imports(tenant))


@get("/import/{id:uuid}")
async def import_report(request: PageRequest, tenant: CurrentTenant, id: FromPath[UUID]) -> Page:
    return page(request, "import_report.html", item=await get_import(tenant, id))


routes = [import_page, import_report]
