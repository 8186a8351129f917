"""What a user can ask of a kept file: its thumbnail, the text that was read, and another reading."""

from uuid import UUID

from thoughtkeep.core.errors import NotFound
from thoughtkeep.core.fields import Output
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.features.files.keep import queue_reading
from thoughtkeep.memory.index.sections import Section, load_sections
from thoughtkeep.memory.thoughts.read import load_thought, lock_thought
from thoughtkeep.memory.thoughts.schemas import FileInfo, Thought

SECTIONS_A_PAGE = 20
THUMBNAIL = "file.thumbnail"


class Contents(Output):
    file: FileInfo
    progress: float
    """From 0 to 1: how much of it has been read."""
    sections: list[Section]
    next_section: int | None
    """Give this as `section` for those that follow."""


async def get_file(tenant: Tenant, thought_id: UUID) -> FileInfo:
    async with tenant.transaction() as db:
        return await _load(db, tenant, thought_id)


async def get_contents(
    tenant: Tenant, thought_id: UUID, first: int = 1, limit: int | None = None
) -> Contents:
    limit = limit or SECTIONS_A_PAGE
    async with tenant.transaction() as db:
        file = await _load(db, tenant, thought_id)
        progress = await db.value("SELECT progress FROM file WHERE thought_id = :id", id=thought_id)
        sections = await load_sections(db, tenant, thought_id, min(first, file.sections + 1), limit)
    following = first + limit if first + limit <= file.sections else None
    return Contents(file=file, progress=progress or 0, sections=sections, next_section=following)


async def get_thumbnail(tenant: Tenant, thought_id: UUID) -> bytes:
    """A small JPEG."""
    async with tenant.transaction() as db:
        await _load(db, tenant, thought_id)
        sealed = await db.value("SELECT thumbnail FROM file WHERE thought_id = :id", id=thought_id)
    if sealed is None:
        raise NotFound("That file has no thumbnail.", code="no_thumbnail")
    return tenant.keys.unseal_bytes(sealed, THUMBNAIL, thought_id)


async def read_again(tenant: Tenant, thought_id: UUID) -> Thought:
    """Queue another reading. A transcript that became the thought's text stays as it is."""
    tenant.require(Scope.WRITE)
    tenant.require(Scope.READ)  # The reply holds the thought.
    async with tenant.transaction() as db:
        await lock_thought(db, thought_id)
        file = await _load(db, tenant, thought_id)
        if file.state != "reading":
            await db.run("UPDATE file SET progress = 0 WHERE thought_id = :id", id=thought_id)
            await queue_reading(db, tenant, thought_id, file)
        return await load_thought(db, tenant, thought_id)


async def _load(db: Db, tenant: Tenant, thought_id: UUID) -> FileInfo:
    """Through the thought, which a key that is limited to other spaces cannot see."""
    if file := (await load_thought(db, tenant, thought_id)).file:
        return file
    raise NotFound("That thought has no file.", code="no_file")
