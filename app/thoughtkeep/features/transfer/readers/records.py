"""What the readers yield: records, and the place and cause of whatever was left out."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from typing import IO, Any, Literal, NamedTuple

from pydantic import ValidationError

from thoughtkeep.core.exports import Line, Part
from thoughtkeep.memory.thoughts.exported import SavedThought

DateOrder = Literal["day-first", "month-first"]
KnownBy = Literal["id", "name", "content"]
"""What a record's key is. Other texts may bear the same name, and a file may repeat the same content."""

UNDECODED = re.compile("[\udc80-\udcff]")
"""What `surrogateescape` makes of a byte that is not UTF-8."""
NOT_UTF8 = "This text is not UTF-8. Save the file as UTF-8, and import it again."
DAMAGED = "It is damaged or cut off. Download or pack it again."
ENCRYPTED = "This note is encrypted. Unlock it, and export it again."
MAX_RECORD = 32 * 1024 * 1024
# Left to enrichment, a page called "Buy tickets today" would become a task.
LINK_CATEGORY = "reference"


class Unreadable(ValueError):
    """A file or record that cannot be read. The message gives the cause and the remedy."""


class Unknown(Unreadable):
    """It is of no kind that a reader knows."""


@dataclass(frozen=True)
class Reading:
    """The choices that a file cannot make for itself."""

    timezone: tzinfo = UTC
    language: str = "en"
    date_order: DateOrder | None = None
    assistant_replies: bool = False


class Place(NamedTuple):
    """A file, and where in it: a line, a row or a message."""

    file: str
    within: str = ""

    def at(self, part: str) -> "Place":
        """A place inside this one."""
        return Place(self.file, f"{self.within}, {part}" if self.within else part)


class Attachment(NamedTuple):
    """A file that comes with a record. It is opened only if it is new, after the reader has moved on."""

    name: str
    open: Callable[[], IO[bytes]]


class Link(NamedTuple):
    """A file that a note names: `x.*` where its ending is not known, and `x/` for a whole folder."""

    path: str
    name: str | None = None


@dataclass(frozen=True, kw_only=True)
class Record:
    """One thought, or with a title one note. `key` is the same each time its source is imported."""

    format: str
    place: Place
    key: str
    alias: str | None = None
    """Where `key` rests on a date that could be read another way, a key that does not."""
    known_by: KnownBy = "id"
    as_markdown: KnownBy | None = None
    """Release 0.1.0 took it for plain Markdown, and stored it under its path. This is what that path is."""
    text: str
    title: str | None = None
    captured_at: datetime | None = None
    tags: tuple[str, ...] = ()
    thread: str | None = None
    speaker: str | None = None
    author: Literal["user", "agent"] = "user"
    status: Literal["open", "completed", "archived"] = "open"
    category: str | None = None
    importance: float | None = None
    forget_after: datetime | None = None
    space: str | None = None
    from_chat: bool = False
    states_date: bool = False
    """Whether `captured_at` is written in the record, and so corrects the date of an earlier import."""
    links: tuple[Link, ...] = ()
    attachment: Attachment | None = None
    """Makes it a file, with `text` as its caption. With no caption, `text` is the file's name."""
    saved: SavedThought | None = None
    """From our own export: all its other fields, and its past."""


class Skipped(NamedTuple):
    """Something understood, and left out on purpose. `format` is None for a file that is no export."""

    reason: str
    format: str | None = None


class Fault(NamedTuple):
    """Something that could not be read."""

    place: Place
    cause: str
    is_unknown: bool = False


class Saved(NamedTuple):
    """A line of our own export that is no thought, as each of its owners reads it."""

    format: str
    place: Place
    shares: list[tuple[Part[Any], Line]]
    characters: int


Item = Record | Saved | Skipped | Fault


def content_key(*parts: object) -> str:
    """A key for a record that has no id of its own."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def contained(place: Place, items: Iterable[Item]) -> Iterator[Item]:
    """Turn a reader's refusal into a located fault, so that one bad record never stops the rest."""
    try:
        yield from items
    except ValidationError as error:
        yield Fault(place, describe(error))
    except Unreadable as error:
        yield Fault(place, str(error), isinstance(error, Unknown))


def describe(error: ValidationError) -> str:
    """The first thing wrong with a record, without its value."""
    first = error.errors(include_input=False)[0]
    field = str(first["loc"][0]) if first["loc"] else "record"
    return f"The {field} cannot be read: {first['msg'].removeprefix('Value error, ')}."
