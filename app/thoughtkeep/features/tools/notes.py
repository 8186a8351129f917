"""Tools for notes. Only the chat has them."""

from collections.abc import Mapping
from typing import TypeVar
from uuid import UUID

from pydantic import Field

from thoughtkeep.core.errors import Invalid
from thoughtkeep.core.fields import Input, Name, Output
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.notes import read, write
from thoughtkeep.features.tools.tool import EDITS, READS, WRITES, Offered, Tool
from thoughtkeep.memory.thoughts.schemas import Editable, Thought

PAGE_CHARACTERS = 6_000


class NoteArguments(Input):
    note_id: UUID


class NoteResult(Output):
    note_id: UUID
    title: str | None
    version: int


def _result(note: Thought) -> NoteResult:
    return NoteResult(note_id=note.id, title=note.title, version=note.version)


class CreateArguments(Input):
    title: Name
    text: str
    """In Markdown."""


async def create_note(tenant: Tenant, arguments: CreateArguments) -> NoteResult:
    return _result(await write.create_note(tenant, write.NewNote(**arguments.model_dump()), "agent"))


class ReadArguments(NoteArguments):
    offset: int = Field(0, ge=0)


class ReadResult(NoteResult):
    next_offset: int | None
    """Where to read on, if there is more."""
    text: str


async def read_note(tenant: Tenant, arguments: ReadArguments) -> ReadResult:
    note = await read.get_note(tenant, arguments.note_id)
    end = arguments.offset + PAGE_CHARACTERS
    more = end if end < len(note.text) else None
    return ReadResult(**vars(_result(note)), text=note.text[arguments.offset : end], next_offset=more)


class ChangeArguments(NoteArguments):
    version: int | None = None
    """The version that you read."""


C = TypeVar("C", bound=ChangeArguments)


async def pin_version(tenant: Tenant, arguments: C, seen: Mapping[UUID, Thought]) -> C:
    note = seen.get(arguments.note_id) or await read.get_note(tenant, arguments.note_id)
    return arguments.model_copy(update={"version": arguments.version or note.version})


class UpdateArguments(ChangeArguments):
    append: str | None = None
    """A paragraph to add at the end."""
    title: Name | None = None
    text: str | None = None
    """Replaces the whole text."""


async def update_note(tenant: Tenant, arguments: UpdateArguments) -> NoteResult:
    if not (arguments.append or arguments.title or arguments.text):
        raise Invalid("Give append, title or text: there is nothing to change.")
    change = write.NoteChange(**arguments.model_dump(exclude={"note_id", "append"}), base=Editable())
    note = await write.edit_note(tenant, arguments.note_id, change)
    if arguments.append:
        note = await write.append_to_note(tenant, note.id, write.Addition(text=arguments.append))
    return _result(note)


class DeleteResult(Output):
    deleted: bool


async def delete_note(tenant: Tenant, arguments: ChangeArguments) -> DeleteResult:
    await write.delete_note(tenant, arguments.note_id, version=arguments.version)
    return DeleteResult(deleted=True)


TOOLS = [
    Tool(
        name="create_note",
        title="Write a note",
        description="Keep a longer text under a title, when the user asks for a note.",
        arguments=CreateArguments,
        result=NoteResult,
        run=create_note,
        reach=WRITES,
        offered=Offered.CHAT,
    ),
    Tool(
        name="read_note",
        title="Read a note",
        description="Read a note. A memory that has a title is a passage of one, and has its id.",
        arguments=ReadArguments,
        result=ReadResult,
        run=read_note,
        reach=READS,
        offered=Offered.CHAT,
    ),
    Tool(
        name="update_note",
        title="Change a note",
        description="Add to a note, rename it, or replace its text. Read all of it before you replace it.",
        arguments=UpdateArguments,
        result=NoteResult,
        run=update_note,
        pin=pin_version,
        reach=EDITS,
        destructive=True,
        offered=Offered.CHAT,
    ),
    Tool(
        name="delete_note",
        title="Delete a note",
        description="Move a note to the trash. Do this only when the user asks.",
        arguments=ChangeArguments,
        result=DeleteResult,
        run=delete_note,
        pin=pin_version,
        reach=WRITES,
        destructive=True,
        offered=Offered.CHAT,
    ),
]
