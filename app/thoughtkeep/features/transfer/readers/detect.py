"""Give each file of an upload to its reader. Content decides; a name only settles what content cannot."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from thoughtkeep.features.transfer.readers import (
    bookmarks,
    csv_file,
    eigen_mesh,
    evernote,
    foreign,
    json_file,
    markdown,
    mem0,
    notion,
    plain_text,
)
from thoughtkeep.features.transfer.readers.linked import missing
from thoughtkeep.features.transfer.readers.members import Members
from thoughtkeep.features.transfer.readers.records import (
    DAMAGED,
    NOT_UTF8,
    UNDECODED,
    Fault,
    Item,
    Place,
    Reading,
    Record,
    Skipped,
    Unknown,
    Unreadable,
    contained,
)
from thoughtkeep.features.transfer.readers.walk import (
    BAD_ENCODING,
    DAMAGE,
    HEAD_BYTES,
    Allowance,
    File,
    Tar,
    Zip,
    gunzip,
)

MAX_ARCHIVE_DEPTH = 3
# Identical rows are told apart within this many, which bounds the memory that a huge table takes.
ROWS_COUNTED = 200_000
KNOWN_FORMATS = (
    "an export of ChatGPT, Claude, Evernote, Notion, Bear, Roam, Logseq, Day One, Joplin, Google Keep, "
    "Pocket, a browser's bookmarks, mem0, the MCP memory server, Eigen Mesh or Thoughtkeep, "
    "or Markdown, plain text (.txt), JSON Lines or CSV"
)

_TAR_MARKS = (b"ustar\0", b"ustar  \0")
_BINARY = re.compile(r"[\x00-\x08\x0e-\x19\x1c\x1d\x1f\ufffd]")
_MARKUP = re.compile(r"(?i)\s*(?:<\?xml|<!doctype|<html|%PDF|\{\\rtf)")


def read_upload(file: File, reading: Reading, allowance: Allowance) -> Iterator[Item]:
    """Everything in a file, which may be an archive. Whatever cannot be read comes as a fault."""
    allowance.uploaded = file.size
    for item in contained(Place(file.name), _unpacked(file, reading, allowance, depth=0)):
        if not isinstance(item, Record):
            yield item
            continue
        for link in item.links:  # An archive has taken the links of its own notes.
            yield from missing(link)
        if not item.text or item.text.isspace():
            yield Skipped("an empty record", item.format)
        elif any(
            map(_is_undecoded, filter(None, (item.text, item.title, item.thread, item.speaker, *item.tags)))
        ):
            yield Fault(item.place, NOT_UTF8)
        else:
            yield item


def _is_undecoded(text: str) -> bool:
    # A pattern holds the GIL while it searches, so a long text is read in windows.
    return any(UNDECODED.search(text, at, at + HEAD_BYTES) for at in range(0, len(text), HEAD_BYTES))


def _numbered(items: Iterator[Item]) -> Iterator[Item]:
    """A file that says the same thing twice means it twice."""
    seen = Counter[int]()
    for item in items:
        if not isinstance(item, Record) or item.known_by != "content":
            yield item
            continue
        if len(seen) >= ROWS_COUNTED:
            seen.clear()
        seen[said := hash((item.key, item.text))] += 1
        if (number := seen[said]) == 1:
            yield item
        else:
            yield replace(item, key=f"{item.key}/{number}", alias=item.alias and f"{item.alias}/{number}")


def is_zip(file: File) -> bool:
    """Whether a file opens as a zip does."""
    return file.head.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def _unpacked(file: File, reading: Reading, allowance: Allowance, depth: int) -> Iterator[Item]:
    try:
        is_gzip, is_tar = file.head.startswith(b"\x1f\x8b"), file.head.startswith(_TAR_MARKS, 257)
        read_inner = partial(_unpacked, reading=reading, allowance=allowance, depth=depth + 1)
        if not (is_gzip or is_tar or is_zip(file)):
            yield from _numbered(_document(file, reading))
        elif depth >= MAX_ARCHIVE_DEPTH:
            raise Unreadable(
                f"Archives are nested more than {MAX_ARCHIVE_DEPTH} deep. Unpack the inner ones."
            )
        elif is_gzip:
            inner = gunzip(file, allowance)
            if inner.head.startswith(_TAR_MARKS, 257):  # Listing it would unpack it, past every limit.
                raise Unreadable("This is a tar archive. Unpack it, and import the folder or a zip of it.")
            yield from read_inner(inner)
        else:
            yield from Members((Tar if is_tar else Zip)(file, allowance), reading, read_inner)
    except DAMAGE:
        raise Unreadable(DAMAGED) from None


def _document(file: File, reading: Reading) -> Iterator[Item]:
    head = io.TextIOWrapper(io.BytesIO(file.head), file.encoding, errors="replace").read()
    is_note = file.path.suffix.lower() in markdown.SUFFIXES
    try:
        if not is_note and evernote.matches(head):
            yield from evernote.read(file, reading)
        elif not is_note and bookmarks.matches_html(head):
            yield from bookmarks.read_html(file.name, _decoded(file), reading)
        else:
            foreign.refuse_file(file.name, head)
            if len(_BINARY.findall(head)) > 2 + len(head) / 10 or _MARKUP.match(head):
                raise Unknown(
                    f"This kind of file is not known, or is not UTF-8 text. Import {KNOWN_FORMATS}."
                )
            yield from _text(file, head, reading)
    except UnicodeError:
        raise Unreadable(BAD_ENCODING) from None


def _decoded(file: File) -> io.TextIOWrapper:
    return io.TextIOWrapper(file.stream, file.encoding, errors="surrogateescape")


def _text(file: File, head: str, reading: Reading) -> Iterator[Item]:
    suffix = file.path.suffix.lower()
    is_table = suffix in (".csv", ".tsv")
    is_prose = suffix in (*markdown.SUFFIXES, *plain_text.SUFFIXES)
    if not head.strip() and len(head) < 1000:
        yield Skipped("an empty file")
    elif json_file.matches(head, named_as_prose=is_prose) and not (is_prose and markdown.matches(head)):
        yield from json_file.read(file.name, _decoded(file), reading)
    elif suffix in markdown.SUFFIXES or (is_prose and markdown.matches(head)):
        yield from _markdown(file, file.text(), reading)
    elif is_table and notion.matches(file):
        yield from csv_file.read(
            file.name, _decoded(file), csv_file.header_of_names(head), reading, notion.FORMAT
        )
    elif (header := csv_file.find_header(head)) and eigen_mesh.matches(header):
        yield from eigen_mesh.read(file.name, _decoded(file), header, reading)
    elif header and (is_table or len(header.named) > 1):
        yield from csv_file.read(file.name, _decoded(file), header, reading)
    elif is_table:
        raise Unreadable('No column of text was found. Add a header row, and name that column "text".')
    elif suffix in (".json", ".jsonl", ".ndjson"):
        yield from json_file.read(file.name, _decoded(file), reading)
    elif suffix in plain_text.SUFFIXES:
        yield from plain_text.read(file, _decoded(file), reading)
    else:
        raise Unknown(f"This kind of file is not known. Import {KNOWN_FORMATS}.")


def _markdown(file: File, text: str, reading: Reading) -> Iterator[Item]:
    if mem0.matches_markdown(text):
        return mem0.read_markdown(text, Place(file.name), reading)
    return (notion.read if notion.matches(file) else markdown.read)(file, text, reading)
