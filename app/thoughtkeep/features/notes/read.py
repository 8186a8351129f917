"""Read, list and search notes, and list the captures that enrichment split into parts."""

from datetime import datetime
from uuid import UUID

from pydantic import Field

from thoughtkeep.core.errors import NotFound
from thoughtkeep.core.fields import Input, Name, Output, Page
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.enrich.readings import Part, load_readings
from thoughtkeep.memory.recall.schemas import Query
from thoughtkeep.memory.recall.search import recall
from thoughtkeep.memory.recall.weights import DEFAULT_THRESHOLD
from thoughtkeep.memory.thoughts.browse import ThoughtFilter, list_thoughts, page_size
from thoughtkeep.memory.thoughts.read import load_thoughts
from thoughtkeep.memory.thoughts.schemas import Thought

OPENING_CHARACTERS = 400


class NoteFilter(Input):
    query: str | None = None
    """Search by meaning and keyword. Without it, the newest are listed."""
    space: Name | None = None
    """All spaces, by default."""
    limit: int | None = Field(None, ge=1)
    cursor: str | None = None


class NoteSummary(Output):
    id: UUID
    title: str | None
    passage: str
    """The passage that matched the query, or the note's opening."""
    space: str
    tags: list[str]
    version: int
    captured_at: datetime
    updated_at: datetime


class Notes(Page[NoteSummary]):
    degraded: list[str] = Field(default_factory=list)


class SplitCapture(Output):
    """A capture that held several notes. It stays whole; these are its parts."""

    thought_id: UUID
    captured_at: datetime
    parts: list[Part]


async def load_note(db: Db, tenant: Tenant, note_id: UUID) -> Thought:
    """A note that is not in the trash."""
    note = (await load_thoughts(db, tenant, [note_id])).get(note_id)
    if note is None or note.form != "note" or note.trashed_at:
        raise NotFound("You have no note with that id. It may be in the trash.", code="note_not_found")
    return note


async def get_note(tenant: Tenant, note_id: UUID) -> Thought:
    """Read one note."""
    async with tenant.transaction() as db:
        return await load_note(db, tenant, note_id)


async def list_notes(tenant: Tenant, wanted: NoteFilter) -> Notes:
    """The notes that answer the query, or with none the newest."""
    if wanted.query and wanted.query.strip():
        query = Query(
            query=wanted.query,
            form="note",
            space=wanted.space,
            all_spaces=wanted.space is None,
            limit=page_size(tenant.settings, wanted.limit),
            threshold=DEFAULT_THRESHOLD,
        )
        found = await recall(tenant, query)
        return Notes(
            items=[NoteSummary.model_validate(vars(each)) for each in found.results], degraded=found.degraded
        )
    page = await list_thoughts(tenant, ThoughtFilter(form="note", **wanted.model_dump(exclude={"query"})))
    items = [NoteSummary(**vars(note), passage=note.text[:OPENING_CHARACTERS]) for note in page.items]
    return Notes(items=items, next_cursor=page.next_cursor)


async def split_captures(tenant: Tenant, limit: int | None = None) -> list[SplitCapture]:
    """The latest captures that were split."""
    async with tenant.transaction() as db:
        rows = await db.all(
            """
            SELECT t.id, t.captured_at FROM interpretation i,
                LATERAL (SELECT * FROM live_thought WHERE id = i.thought_id OFFSET 0) t
            WHERE i.parts > 0 AND t.version = i.version AND t.form <> 'note'
            ORDER BY t.captured_at DESC, t.seq DESC LIMIT :limit
            """,
            limit=page_size(tenant.settings, limit),
        )
        readings = await load_readings(db, tenant, [row.id for row in rows])
    return [
        SplitCapture(
            thought_id=row.id, captured_at=tenant.localize(row.captured_at), parts=readings[row.id].parts
        )
        for row in rows
        if row.id in readings
    ]
