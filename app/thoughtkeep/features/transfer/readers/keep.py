"""Google Keep's notes from Takeout, one JSON object each."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from thoughtkeep.features.transfer.readers.moments import moment
from thoughtkeep.features.transfer.readers.records import (
    Item,
    Link,
    Place,
    Reading,
    Record,
    Skipped,
    content_key,
)

FORMAT = "keep"


class _Camel(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class Entry(_Camel):
    text: str = ""
    is_checked: bool = False


class Label(_Camel):
    name: str


class Annotation(_Camel):
    url: str | None = None


class Medium(_Camel):
    file_path: str = ""


class Note(_Camel):
    title: str | None = None
    text_content: str | None = None
    list_content: list[Entry] = []
    labels: list[Label] = []
    annotations: list[Annotation] = []
    attachments: list[Medium] = []
    created_timestamp_usec: int | None = None
    user_edited_timestamp_usec: int | None = None
    is_trashed: bool = False
    is_archived: bool = False


def matches(value: dict[str, Any]) -> bool:
    """Whether this is a Keep note."""
    return bool(
        value.keys() & {"textContent", "listContent", "userEditedTimestampUsec", "createdTimestampUsec"}
    )


def read(value: dict[str, Any], place: Place, reading: Reading) -> Iterator[Item]:
    """One note as a thought: its title, then its text or checklist, then its links."""
    note = Note.model_validate(value)
    if note.is_trashed:
        yield Skipped("a note in the trash", FORMAT)
        return
    checklist = [f"- [{'x' if entry.is_checked else ' '}] {entry.text}" for entry in note.list_content]
    body = "\n".join(filter(None, [note.title, note.text_content, *checklist]))
    links = [link.url for link in note.annotations if link.url and link.url not in body]
    text = "\n".join([body, *links]).strip()
    # Keep has no ids. A note's creation time and file name together outlast edits to its text.
    created = note.created_timestamp_usec
    yield Record(
        format=FORMAT,
        place=place,
        key=content_key(created, PurePosixPath(place.file).name, place.within)
        if created
        else content_key(text),
        text=text,
        captured_at=moment(created or note.user_edited_timestamp_usec, reading),
        tags=tuple(label.name for label in note.labels),
        status="archived" if note.is_archived else "open",
        # Takeout lists a picture as .jpeg and saves it as .jpg.
        links=tuple(Link(f"{PurePosixPath(each.file_path).stem}.*") for each in note.attachments),
    )
