"""Import files, and export everything."""

from datetime import datetime
from uuid import UUID

from litestar import delete, get, post
from litestar.di import NamedDependency
from litestar.params import FromPath
from litestar.response import Stream

from thoughtkeep.core.fields import Page
from thoughtkeep.features.transfer import imports
from thoughtkeep.features.transfer.export import export_zip
from thoughtkeep.features.transfer.report import ImportOptions, Request
from thoughtkeep.features.transfer.upload import refuse_oversize
from thoughtkeep.server.admission.access import EDITS_ACCOUNT, READS_ACCOUNT, CurrentTenant, HttpRequest
from thoughtkeep.server.admission.bodies import STREAMS_BODY
from thoughtkeep.server.admission.queries import QueryModel
from thoughtkeep.server.admission.uploads import FORM_BYTES, StreamedForm, TakesFile


@post(
    "/api/imports",
    operation_class=TakesFile,
    status_code=202,
    opt={**STREAMS_BODY, **EDITS_ACCOUNT},
    request_max_body_size=None,
    dependencies={"options": QueryModel(ImportOptions)},
)
async def start_import(
    request: HttpRequest, tenant: CurrentTenant, options: NamedDependency[ImportOptions]
) -> imports.Import:
    """Import the multipart field `file`. The options may also be fields of the form."""
    refuse_oversize(tenant, (request.content_length or 0) - FORM_BYTES)
    form = StreamedForm(request)
    return await imports.start_import(
        tenant,
        form.file(),
        lambda: Request(
            name=form.file_name, options=ImportOptions.model_validate(vars(options) | form.fields)
        ),
    )


@get("/api/imports", opt=READS_ACCOUNT)
async def list_imports(tenant: CurrentTenant) -> Page[imports.Import]:
    """List the latest imports."""
    return Page(items=await imports.list_imports(tenant))


@get("/api/imports/{id:uuid}", opt=READS_ACCOUNT)
async def get_import(tenant: CurrentTenant, id: FromPath[UUID]) -> imports.Import:
    """An import's progress and report."""
    return await imports.get_import(tenant, id)


@post("/api/imports/{id:uuid}/enrich", opt=EDITS_ACCOUNT, status_code=200)
async def accept_import_estimate(tenant: CurrentTenant, id: FromPath[UUID]) -> imports.Import:
    """Accept an import's `llm_estimate`, so that your LLM enriches it."""
    return await imports.accept_llm(tenant, id)


@delete("/api/imports/{id:uuid}", opt=EDITS_ACCOUNT, status_code=202)
async def undo_import(tenant: CurrentTenant, id: FromPath[UUID]) -> imports.Import:
    """Undo an import as a whole. Its state is `undoing`, and then `undone`."""
    return await imports.undo_import(tenant, id)


@get("/api/export", opt=READS_ACCOUNT, media_type="application/zip")
async def export_account(tenant: CurrentTenant) -> Stream:
    """Everything that you own, as a zip that `/api/imports` takes back."""
    imports.require_whole_account(tenant)
    name = f"thoughtkeep-{datetime.now(tenant.timezone):%Y-%m-%d}.zip"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Stream(export_zip(tenant), media_type="application/zip", headers=headers)


routes = [start_import, list_imports, get_import, accept_import_estimate, undo_import, export_account]
