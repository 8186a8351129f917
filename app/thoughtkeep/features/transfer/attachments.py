"""The files that come with an import's records."""

from collections.abc import AsyncIterator

from thoughtkeep.core.errors import Invalid
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.files.chunks import CHUNK_BYTES, Upload, Uploads
from thoughtkeep.features.files.keep import describe
from thoughtkeep.features.transfer.readers.records import Attachment, Unreadable
from thoughtkeep.features.transfer.readers.walk import DAMAGE
from thoughtkeep.memory.thoughts.schemas import FullDraft


async def receive_attachment(
    tenant: Tenant, uploads: Uploads, attachment: Attachment, draft: FullDraft
) -> Upload:
    """Store its bytes, and describe them in the draft."""
    upload = await uploads.receive(_pieces(tenant, attachment))
    exported, draft.file = draft.file, describe(upload, attachment.name)
    if exported is None:
        draft.form = "file"
    elif exported.sha256 == upload.sha256:
        draft.file.transcribed_in = exported.transcribed_in
    else:
        raise _damaged()
    return upload


async def _pieces(tenant: Tenant, attachment: Attachment) -> AsyncIterator[bytes]:
    try:
        stream = await tenant.runtime.in_background(attachment.open)
        while piece := await tenant.runtime.in_background(stream.read, CHUNK_BYTES):
            yield piece
    except Unreadable as error:
        raise Invalid(str(error)) from None
    except DAMAGE:
        raise _damaged() from None


def _damaged() -> Invalid:
    return Invalid("Its file is damaged or cut off. Export it again.", code="damaged_file")
