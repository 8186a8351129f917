"""Evernote's ENEX. Its attachments lie in the XML, so their places are noted and they are read from there."""

import binascii
import hashlib
import html
import io
import mimetypes
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import IO, Any, Literal, NamedTuple
from xml.parsers import expat

from thoughtkeep.features.transfer.readers.html_text import as_markdown
from thoughtkeep.features.transfer.readers.linked import attached
from thoughtkeep.features.transfer.readers.moments import moment
from thoughtkeep.features.transfer.readers.records import (
    DAMAGED,
    ENCRYPTED,
    MAX_RECORD,
    Attachment,
    Item,
    Place,
    Reading,
    Record,
    Unreadable,
    contained,
    content_key,
)
from thoughtkeep.features.transfer.readers.walk import HEAD_BYTES, File

FORMAT = "evernote"
MAX_DEPTH = 64
LONGEST_NAME = 250
LONGEST_TAG = 1024 * 1024
# What an element costs in memory, in characters, so that a flood of empty ones meets the limit too.
ELEMENT_COST = 300

# XML forbids these, and Evernote writes them all the same. A space keeps every offset right.
_CONTROLS = bytes.maketrans(bytes(set(range(32)) - set(b"\t\n\r")), b" " * 29)
_TASKS_PLACEHOLDER = re.compile(r"Content not supported\s+This block is a placeholder for Tasks.*")


class _Event(NamedTuple):
    kind: Literal["open", "text", "close"]
    text: str
    offset: int = 0
    encoding: str = ""


class _Base64:
    """Decodes text that arrives in pieces of any length."""

    def __init__(self) -> None:
        self._rest = ""

    def decode(self, text: str) -> bytes:
        text = self._rest + "".join(text.split())
        whole = len(text) // 4 * 4
        self._rest = text[whole:]
        try:
            return binascii.a2b_base64(text[:whole])
        except ValueError:
            raise Unreadable(DAMAGED) from None


@dataclass
class _Part:
    """A note, or a task or resource of one: the texts of its elements, by their names."""

    texts: defaultdict[str, list[list[str]]] = field(default_factory=lambda: defaultdict(list))
    parts: list[tuple[str, "_Part"]] = field(default_factory=list)
    encrypted: bool = False
    data_at: int | None = None
    decoder: _Base64 = field(default_factory=_Base64)
    digest: Any = field(default_factory=partial(hashlib.md5, usedforsecurity=False))

    def all(self, name: str) -> list[str]:
        return ["".join(pieces).strip() for pieces in self.texts[name]]

    def __getitem__(self, name: str) -> str:
        return next(iter(self.all(name)), "")


def matches(head: str) -> bool:
    """Whether a file that begins so is an ENEX."""
    return head.lstrip().startswith("<") and "<en-export" in head[:4_000]


def read(file: File, reading: Reading) -> Iterator[Item]:
    """Each note, and after it its attachments."""
    is_wide = not file.encoding.startswith("utf-8")
    start = 0 if is_wide else file.head.index(b"<")
    # With a stream of their own, neither reader has to go back, which unpacks a zip's file again.
    behind = file.again().stream if file.again else file.stream
    for number, note in enumerate(_notes(_events(file.stream, start, is_wide)), 1):
        place = Place(file.name, f"record {number}")
        yield from contained(place, _note(note, place, partial(_open_data, behind, is_wide), reading))


def _events(stream: IO[bytes], start: int, is_wide: bool) -> Iterator[_Event]:
    events: list[_Event] = []
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.UseForeignDTD(True)  # It is never loaded, but makes `&nbsp;` no error.
    parser.StartElementHandler = lambda name, given: events.append(
        _Event("open", name, start + parser.CurrentByteIndex, given.get("encoding", ""))
    )
    parser.EndElementHandler = lambda name: events.append(_Event("close", name))
    parser.CharacterDataHandler = lambda text: events.append(_Event("text", text))
    parser.SkippedEntityHandler = lambda name, _: events.append(_Event("text", html.unescape(f"&{name};")))
    parser.EntityDeclHandler = _refuse_entities
    position, data = start, b" "
    while data:
        stream.seek(position)
        data = stream.read(HEAD_BYTES)
        position += len(data)
        try:
            parser.Parse(data if is_wide else data.translate(_CONTROLS), not data)
        except (expat.ExpatError, LookupError, ValueError):
            yield from events
            raise Unreadable(f"Its XML is broken at line {parser.ErrorLineNumber}. {DAMAGED}") from None
        yield from events
        events.clear()
        if position - start - parser.CurrentByteIndex > LONGEST_TAG:
            raise Unreadable(DAMAGED)


def _refuse_entities(*_: object) -> None:
    raise ValueError("Entities can unfold to any size, and Evernote declares none.")


def _notes(events: Iterator[_Event]) -> Iterator[_Part]:
    path: list[str] = []
    note = part = _Part()
    pieces: list[str] = []
    size = 0
    for event in events:
        if event.kind == "close":
            path.pop()
            pieces = []
            part = note if len(path) <= 2 else part
            if len(path) == 1 and event.text == "note":
                yield note
        elif event.kind == "open":
            path.append(event.text)
            if len(path) == 2:
                note = part = _Part()
                size = 0
            elif len(path) == 3 and event.text in ("resource", "task"):
                note.parts.append((event.text, part := _Part()))
            elif event.text == "data":
                part.data_at = event.offset
            note.encrypted |= "aes" in event.encoding
            part.texts[event.text].append(pieces := [])
            size += ELEMENT_COST
        elif path[-1:] == ["data"]:
            part.digest.update(part.decoder.decode(event.text))
        elif path and path[-1] not in ("recognition", "alternate-data"):
            pieces.append(event.text)
            size += len(event.text)
        if size > MAX_RECORD or len(path) > MAX_DEPTH:
            raise Unreadable(f"One record is over {MAX_RECORD:,} characters. Split it.")


def _note(note: _Part, place: Place, open_data: "partial[IO[bytes]]", reading: Reading) -> Iterator[Item]:
    if note.encrypted:
        raise Unreadable(ENCRYPTED)
    title = note["title"]
    resources = [part for kind, part in note.parts if kind == "resource" and part.data_at is not None]
    names = {
        each.digest.hexdigest(): each["file-name"][-LONGEST_NAME:]
        or f"{title[:LONGEST_NAME] or 'Untitled'}{mimetypes.guess_extension(each['mime']) or ''}"
        for each in resources
    }
    tasks = [
        f"- [{'x' if task['taskStatus'] == 'completed' else ' '}] {task['title']}"
        for kind, task in note.parts
        if kind == "task"
    ]
    body = _TASKS_PLACEHOLDER.sub("", as_markdown(note["content"], names)).strip()
    text = "\n\n".join(filter(None, (body, "\n".join(tasks), note["source-url"]))) or title
    written = note["created"] or note["updated"]
    record = Record(
        format=FORMAT,
        place=place,
        key=content_key(written, title),  # An export has no ids.
        known_by="name",
        text=text,
        title=title,
        captured_at=moment(written, reading),
        tags=tuple(filter(None, note.all("tag"))),
    )
    yield record
    for each in resources:
        digest = each.digest.hexdigest()
        attachment = Attachment(names[digest], partial(open_data, each.data_at))
        yield replace(attached(record, attachment, digest), place=place.at(attachment.name))


class _Data(io.RawIOBase):
    """The bytes of one `<data>`."""

    def __init__(self, events: Iterator[_Event]) -> None:
        self._events, self._decoder, self._waiting = events, _Base64(), b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self._waiting and (event := next(self._events, None)):
            if event.kind == "close":
                self._events = iter(())
            elif event.kind == "text":
                self._waiting = self._decoder.decode(event.text)
        data, self._waiting = self._waiting[: len(buffer)], self._waiting[len(buffer) :]
        buffer[: len(data)] = data
        return len(data)


def _open_data(stream: IO[bytes], is_wide: bool, start: int) -> IO[bytes]:
    return io.BufferedReader(_Data(_events(stream, start, is_wide)))
