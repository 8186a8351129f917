"""The pages of notes."""

from uuid import UUID

from litestar import get
from litestar.params import FromPath, FromQuery
from markupsafe import Markup

from thoughtkeep.features.notes import read, related
from thoughtkeep.features.notes.markdown import render_note
from thoughtkeep.server.admission.access import CurrentTenant
from thoughtkeep.server.web.render import Page, PageRequest, page

SPLIT_CAPTURES_SHOWN = 10


@get("/notes")
async def notes_page(
    request: PageRequest, tenant: CurrentTenant, q: FromQuery[str] = "", cursor: FromQuery[str | None] = None
) -> Page:
    notes = await read.list_notes(tenant, read.NoteFilter(query=q, cursor=cursor))
    split = [] if q or cursor else await read.split_captures(tenant, SPLIT_CAPTURES_SHOWN)
    return page(request, "notes.html", notes=notes, q=q, split=split)


@get("/notes/new")
async def new_note_page(request: PageRequest) -> Page:
    return page(request, "note_edit.html", note=None)


@get("/notes/{id:uuid}")
async def note_page(request: PageRequest, tenant: CurrentTenant, id: FromPath[UUID]) -> Page:
    note = await read.get_note(tenant, id)
    html = Markup(await tenant.runtime.in_background(render_note, note.text))
    return page(request, "note.html", note=note, html=html, links=await related.links_of(tenant, id))


@get("/notes/{id:uuid}/edit")
async def edit_note_page(request: PageRequest, tenant: CurrentTenant, id: FromPath[UUID]) -> Page:
    return page(request, "note_edit.html", note=await read.get_note(tenant, id))


routes = [notes_page, new_note_page, note_page, edit_note_page]
