"""What `thoughtkeep sync` calls to keep a folder in step."""

from collections.abc import AsyncIterator

from litestar import post
from litestar.openapi.spec import OpenAPIType, Schema
from litestar.params import JSONBody

from thoughtkeep.core.turns import Turns
from thoughtkeep.features.transfer.sync import contents, places, plan
from thoughtkeep.server.admission.access import EDITS_ACCOUNT, CurrentTenant, HttpRequest
from thoughtkeep.server.admission.bodies import STREAMS_BODY
from thoughtkeep.server.admission.uploads import StreamedForm, TakesFile

# Bounds the memory that an account's notes take while they are read.
_sending = Turns(2)


class TakesSyncedFile(TakesFile):
    fields = {name: Schema(type=OpenAPIType.STRING) for name in contents.SentFile.model_fields}


@post("/api/sync/plan", opt=EDITS_ACCOUNT, status_code=200)
async def plan_sync(tenant: CurrentTenant, data: JSONBody[plan.Listing]) -> plan.SyncPlan:
    """Which files of a folder are new, changed, moved or missing. It changes nothing."""
    return await plan.plan_sync(tenant, data)


@post(
    "/api/sync/file",
    operation_class=TakesSyncedFile,
    opt={**STREAMS_BODY, **EDITS_ACCOUNT},
    request_max_body_size=None,
    status_code=200,
)
async def sync_file(request: HttpRequest, tenant: CurrentTenant) -> places.Synced:
    """Keep a folder's new or changed file. The other fields of the form come before `file`."""
    form = StreamedForm(request)
    async with _sending.of(tenant.id):
        pieces = form.file()
        first = await anext(pieces, b"")

        async def all_pieces() -> AsyncIterator[bytes]:
            yield first
            async for piece in pieces:
                yield piece

        return await contents.sync_file(tenant, contents.SentFile.model_validate(form.fields), all_pieces())


@post("/api/sync/move", opt=EDITS_ACCOUNT, status_code=200)
async def sync_move(tenant: CurrentTenant, data: JSONBody[places.Move]) -> places.Synced:
    """Let a thought follow its file to another path, or out of the trash."""
    return await places.move_file(tenant, data)


@post("/api/sync/delete", opt=EDITS_ACCOUNT, status_code=200)
async def sync_delete(tenant: CurrentTenant, data: JSONBody[places.Deletion]) -> places.Synced:
    """Move a deleted file's thought to the trash, unless it was edited here."""
    return await places.delete_file(tenant, data)


routes = [plan_sync, sync_file, sync_move, sync_delete]
