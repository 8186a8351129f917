"""Keep a file as a thought, and queue its reading. No reader stands between a file and its storage."""

from uuid import UUID

from thoughtkeep.core.errors import Problem
from thoughtkeep.core.jobs.kinds import Job
from thoughtkeep.core.jobs.queue import Priority, enqueue
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.features.files.chunks import Upload, claim, plain_name
from thoughtkeep.features.files.media_types import sniff
from thoughtkeep.memory.capture.edit import Change, apply_change
from thoughtkeep.memory.capture.secrets import mask_secrets
from thoughtkeep.memory.capture.store import DIRECT, CapturedThought, store
from thoughtkeep.memory.capture.write import prepare_many
from thoughtkeep.memory.thoughts.labels import set_file
from thoughtkeep.memory.thoughts.progress import mark_undone
from thoughtkeep.memory.thoughts.schemas import Draft, FileInfo, FullDraft, Thought

# A larger file may take minutes, and must not keep the next voice note waiting.
LARGEST_LIVE = 12 * 2**20


def describe(upload: Upload, name: str) -> FileInfo:
    """What is known of a file before it is read."""
    name = mask_secrets(plain_name(name))[0]
    return FileInfo(name=name, media_type=sniff(upload.head, name), size=upload.size, sha256=upload.sha256)


async def keep_file(tenant: Tenant, upload: Upload, name: str, draft: Draft) -> CapturedThought:
    """Make a thought of an upload. Its text is the caption, or else the name. On return it is committed."""
    tenant.require(Scope.WRITE)
    file = describe(upload, name)
    text = draft.text if draft.text.strip() else file.name
    whole = FullDraft.model_construct(**vars(draft))
    whole.text, whole.form, whole.file = text, "file", file
    (prepared,) = await prepare_many(tenant, [whole])
    if isinstance(prepared, Problem):
        raise prepared
    async with tenant.transaction() as db:
        (outcome,) = await store(db, tenant, [prepared], DIRECT)
        if isinstance(outcome, Problem):
            raise outcome
        if outcome.created:
            await attach_file(db, tenant, outcome.thought.id, upload, file)
    return outcome


async def attach_file(
    db: Db, tenant: Tenant, thought_id: UUID, upload: Upload, file: FileInfo, *, bulk: bool = False
) -> None:
    """Give a thought its file within the caller's transaction. It counts as pending until that is read."""
    await queue_reading(db, tenant, thought_id, file, bulk=bulk)
    await claim(db, tenant, upload, thought_id)


async def rename_file(db: Db, tenant: Tenant, thought: Thought, file: FileInfo, name: str) -> None:
    """It is read again, which is what indexes its name."""
    name = mask_secrets(plain_name(name))[0]
    await queue_reading(db, tenant, thought.id, file.model_copy(update={"name": name}), bulk=True)
    if thought.text == file.name:
        await apply_change(db, tenant, thought.id, Change(text=name))


async def queue_reading(
    db: Db, tenant: Tenant, thought_id: UUID, file: FileInfo, *, bulk: bool = False
) -> None:
    await set_file(db, tenant, thought_id, file.model_copy(update={"state": "reading", "problem": None}))
    await mark_undone(db, "embedded_version", [thought_id])
    priority = Priority.BULK if bulk or file.size > LARGEST_LIVE else Priority.LIVE
    await enqueue(db, Job.READ_FILE, [thought_id], priority=priority)
