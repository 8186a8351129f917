"""Notes. Each is also a thought, so its history and its way back from the trash are under /api/thoughts."""

from typing import Annotated
from uuid import UUID

from litestar import delete, get, patch, post, put
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery, JSONBody, QueryParameter

from thoughtkeep.core.fields import Output
from thoughtkeep.features.notes import read, related, write
from thoughtkeep.memory.thoughts.schemas import Thought
from thoughtkeep.server.admission.access import EDITS, READS, WRITES, CurrentTenant
from thoughtkeep.server.admission.queries import QueryModel


class SplitCaptures(Output):
    items: list[read.SplitCapture]


@get("/api/notes", opt=READS, dependencies={"wanted": QueryModel(read.NoteFilter)})
async def list_notes(tenant: CurrentTenant, wanted: NamedDependency[read.NoteFilter]) -> read.Notes:
    """List notes, newest first, or search them."""
    return await read.list_notes(tenant, wanted)


@post("/api/notes", opt=WRITES)
async def create_note(tenant: CurrentTenant, data: JSONBody[write.NewNote]) -> Thought:
    """Keep a note."""
    return await write.create_note(tenant, data)


@get("/api/notes/parts", opt=READS)
async def list_split_captures(
    tenant: CurrentTenant, limit: Annotated[int | None, QueryParameter(ge=1)] = None
) -> SplitCaptures:
    """The latest captures that held several notes, with their parts."""
    return SplitCaptures(items=await read.split_captures(tenant, limit))


@get("/api/notes/{id:uuid}", opt=READS)
async def get_note(tenant: CurrentTenant, id: FromPath[UUID]) -> Thought:
    """Read a note."""
    return await read.get_note(tenant, id)


@patch("/api/notes/{id:uuid}", opt=EDITS)
async def edit_note(tenant: CurrentTenant, id: FromPath[UUID], data: JSONBody[write.NoteChange]) -> Thought:
    """Rewrite or rename a note. An edit that would overwrite a later one gets a 409."""
    return await write.edit_note(tenant, id, data)


@post("/api/notes/{id:uuid}/append", opt=EDITS, status_code=200)
async def append_to_note(
    tenant: CurrentTenant, id: FromPath[UUID], data: JSONBody[write.Addition]
) -> Thought:
    """Add a paragraph at the end of a note."""
    return await write.append_to_note(tenant, id, data)


@delete("/api/notes/{id:uuid}", opt=WRITES)
async def delete_note(
    tenant: CurrentTenant,
    id: FromPath[UUID],
    purge: FromQuery[bool] = False,
    version: FromQuery[int | None] = None,
) -> None:
    """Move a note to the trash, or with `purge` erase it for good. A stale `version` gets a 409."""
    await write.delete_note(tenant, id, purge=purge, version=version)


@get("/api/notes/{id:uuid}/links", opt=READS)
async def list_note_links(tenant: CurrentTenant, id: FromPath[UUID]) -> related.NoteLinks:
    """The thoughts that a note is linked to, and a few that it might be."""
    return await related.links_of(tenant, id)


@put("/api/notes/{id:uuid}/links/{thought_id:uuid}", opt=WRITES, status_code=204)
async def link_note(tenant: CurrentTenant, id: FromPath[UUID], thought_id: FromPath[UUID]) -> None:
    """Link a thought to a note."""
    await related.link_thought(tenant, id, thought_id)


@delete("/api/notes/{id:uuid}/links/{thought_id:uuid}", opt=WRITES)
async def unlink_note(tenant: CurrentTenant, id: FromPath[UUID], thought_id: FromPath[UUID]) -> None:
    """Remove a link."""
    await related.unlink_thought(tenant, id, thought_id)


routes = [
    list_notes,
    create_note,
    list_split_captures,
    get_note,
    edit_note,
    append_to_note,
    delete_note,
    list_note_links,
    link_note,
    unlink_note,
]
