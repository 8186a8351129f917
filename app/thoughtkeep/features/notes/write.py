"""Create, edit, append to and delete a note."""

from typing import Self
from uuid import UUID

from pydantic import Field, model_validator

from thoughtkeep.core.errors import Conflict
from thoughtkeep.core.fields import Input, Name, Tags
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.notes.read import get_note
from thoughtkeep.memory.capture.edit import Change, edit_thought
from thoughtkeep.memory.capture.forget import forget_thought
from thoughtkeep.memory.capture.write import capture
from thoughtkeep.memory.thoughts.schemas import Author, Editable, FullDraft, Thought


class NewNote(Input):
    title: Name
    text: str
    """In Markdown."""
    tags: Tags = Field([])
    space: Name | None = None
    client_id: Name | None = None
    """Makes a retry safe: the same one again gives the same note."""


class NoteChange(Input):
    """Fields that are left out stay as they are."""

    title: Name | None = None
    text: str | None = None
    """The whole new text."""
    tags: Tags | None = None
    version: int | None = None
    """The version that you read. A new text needs it, so that it cannot overwrite a later edit."""
    base: Editable | None = None
    """The `title` and `tags` that you read. What others have changed since is then kept, as for a thought."""

    @model_validator(mode="after")
    def _based_on_a_version(self) -> Self:
        if self.text is not None and self.version is None:
            raise ValueError("with a new text, give the `version` that you read")
        return self


class Addition(Input):
    text: str = Field(pattern=r"\S")
    """Goes at the end, as a new paragraph."""


async def create_note(tenant: Tenant, new: NewNote, author: Author = "user") -> Thought:
    """Keep a new note."""
    return (await capture(tenant, FullDraft(form="note", author=author, **new.model_dump()))).thought


async def edit_note(tenant: Tenant, note_id: UUID, change: NoteChange) -> Thought:
    """Rewrite or rename a note, as a new version. A stale edit is a Conflict, and changes nothing."""
    await get_note(tenant, note_id)
    wanted = change.model_dump(exclude={"base"}, exclude_none=True)
    return await edit_thought(tenant, note_id, Change(**wanted, base=change.base))


async def append_to_note(tenant: Tenant, note_id: UUID, addition: Addition) -> Thought:
    """Add a paragraph to whatever the note holds by then."""
    while True:
        note = await get_note(tenant, note_id)
        change = Change(text=f"{note.text.rstrip()}\n\n{addition.text}", version=note.version)
        try:
            return await edit_thought(tenant, note_id, change)
        except Conflict as conflict:
            if conflict.code != "stale_version":  # Each stale try means that another edit got through.
                raise


async def delete_note(
    tenant: Tenant, note_id: UUID, *, purge: bool = False, version: int | None = None
) -> None:
    """Move a note to the trash, or erase it for good."""
    await get_note(tenant, note_id)
    await forget_thought(tenant, note_id, purge=purge, version=version)
