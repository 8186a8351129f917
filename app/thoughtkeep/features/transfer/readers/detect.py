"""Give each file of an upload to its reader. Content decides; a name only settles what content cannot."""

import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import TextIO

from thoughtkeep.features.transfer.readers import (
    csv_file,
    eigen_mesh,
    json_file,
    markdown,
    mem0,
    plain_text,
    thoughtkeep,
)
from thoughtkeep.features.transfer.readers.json_values import MAX_RECORD
from thoughtkeep.features.transfer.readers.records import (
    NOT_UTF8,
    UNDECODED,
    Fault,
    Item,
    Place,
    Reading,
    Record,
    Skipped,
    Unreadable,
    contained,
)
from thoughtkeep.features.transfer.readers.walk import DAMAGE, HEAD_BYTES, Allowance, Archive, File, gunzip

MAX_ARCHIVE_DEPTH = 3
# Identical rows are told apart within this many, which bounds the memory that a huge table takes.
ROWS_COUNTED = 200_000
KNOWN_FORMATS = (
    "an export of ChatGPT, Claude, Google Keep, mem0, the MCP memory server, Eigen Mesh or Thoughtkeep, "
    "or Markdown, plain text (.txt), JSON Lines or CSV"
)
_DAMAGED = "It is damaged or cut off. Download or pack it again."

# What exports and vaults carry beside their words.
_COMPANION = re.compile(
    r"(?i)(?:^|/)(?:(?:chat|archive_browser)\.html|Labels\.txt|Thumbs\.db|desktop\.ini)$"
    r"|(?:^|/)file[-_][^/]*\.dat$|\.(?:png|jpe?g|gif|webp|svg|heic|bmp|mp[34]|m4a|wav|ogg|3gp|mov|webm|canvas)$"
)
# These count only beside chats: anywhere else, Shopping.json is somebody's list.
_CHAT_COMPANION = re.compile(
    r"(?:users?|user_settings|message_feedback|model_comparisons|shared_conversations|group_chats"
    r"|export_manifest|conversation_asset_file_names|shopping|sora)\.json"
)
_CHATS = ("conversations.json", "conversations-000.json", "export_manifest.json")
_TAR_MARKS = (b"ustar\0", b"ustar  \0")
_BINARY = re.compile(r"[\x00-\x08\x0e-\x19\x1c\x1d\x1f\ufffd]")
_MARKUP = re.compile(r"(?i)\s*(?:<\?xml|<!doctype|<html|%PDF|\{\\rtf)")


def read_upload(file: File, reading: Reading, allowance: Allowance) -> Iterator[Item]:
    """Everything in a file, which may be an archive. Whatever cannot be read comes as a fault."""
    allowance.uploaded = file.size
    for item in contained(Place(file.name), _unpacked(file, reading, allowance, depth=0)):
        if not isinstance(item, Record):
            yield item
        elif not item.text or item.text.isspace():
            yield Skipped("an empty record", item.format)
        elif any(map(_is_undecoded, filter(None, (item.text, item.thread, item.speaker, *item.tags)))):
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
        seen[hash(item.key)] += 1
        yield item if (number := seen[hash(item.key)]) == 1 else replace(item, key=f"{item.key}/{number}")


def is_zip(file: File) -> bool:
    """Whether a file opens as a zip does."""
    return file.head.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def _unpacked(file: File, reading: Reading, allowance: Allowance, depth: int) -> Iterator[Item]:
    try:
        is_gzip = file.head.startswith(b"\x1f\x8b")
        if file.head.startswith(_TAR_MARKS, 257):
            raise Unreadable("This is a tar archive. Unpack it, and import the folder or a zip of it.")
        if not is_gzip and not is_zip(file):
            yield from _numbered(_document(file, reading))
        elif depth >= MAX_ARCHIVE_DEPTH:
            raise Unreadable(
                f"Archives are nested more than {MAX_ARCHIVE_DEPTH} deep. Unpack the inner ones."
            )
        elif is_gzip:
            yield from _unpacked(gunzip(file, allowance), reading, allowance, depth + 1)
        else:
            yield from _members(Archive(file, allowance), reading, allowance, depth + 1)
    except DAMAGE:
        raise Unreadable(_DAMAGED) from None


def _members(archive: Archive, reading: Reading, allowance: Allowance, depth: int) -> Iterator[Item]:
    def member(name: str) -> Iterator[Item]:
        try:
            file = archive.open(name)
        except DAMAGE:
            raise Unreadable(_DAMAGED) from None
        yield from _unpacked(file, reading, allowance, depth)

    if "[Content_Types].xml" in archive:
        raise Unreadable("This is an Office document. Save it as CSV or plain text, and import that.")
    export = thoughtkeep.find_export(archive)
    if export is not None:
        yield from thoughtkeep.read(archive, export)
    for name in archive:
        if export is not None and name.startswith(export):
            continue
        if _is_companion(name, archive):
            yield Skipped("an attachment, or a file with no words of yours")
        else:
            yield from contained(Place(name), member(name))


def _is_companion(name: str, archive: Archive) -> bool:
    path = PurePosixPath(name)

    def beside(sibling: str) -> bool:
        return str(path.parent / sibling) in archive

    is_eigen_mesh = beside("manifest.json") and beside("thoughts.csv")
    if is_eigen_mesh and (path.suffix == ".csv" or path.name in ("manifest.json", "graph.json")):
        return path.name not in eigen_mesh.TABLES
    if _CHAT_COMPANION.fullmatch(path.name):
        return any(map(beside, _CHATS))
    return bool(_COMPANION.search(name)) or (path.suffix == ".html" and f"{name[:-5]}.json" in archive)


def _document(file: File, reading: Reading) -> Iterator[Item]:
    encoding = json.detect_encoding(file.head[:3])  # By its byte order mark, or else UTF-8.
    head = io.TextIOWrapper(io.BytesIO(file.head), encoding, errors="replace").read()
    if len(_BINARY.findall(head)) > 2 + len(head) / 10 or _MARKUP.match(head):
        raise Unreadable(f"This kind of file is not known, or is not UTF-8 text. Import {KNOWN_FORMATS}.")
    try:
        yield from _text(
            file, io.TextIOWrapper(file.stream, encoding, errors="surrogateescape"), head, reading
        )
    except UnicodeError:
        raise Unreadable("Its encoding is damaged. Save the file as UTF-8, and import it again.") from None


def _text(file: File, text: TextIO, head: str, reading: Reading) -> Iterator[Item]:
    suffix = file.path.suffix.lower()
    is_table = suffix in (".csv", ".tsv")
    is_prose = suffix in (*markdown.SUFFIXES, *plain_text.SUFFIXES)
    if not head.strip() and len(head) < 1000:
        yield Skipped("an empty file")
    elif json_file.matches(head, named_as_prose=is_prose) and not (is_prose and markdown.matches(head)):
        yield from json_file.read(file.name, text, reading)
    elif suffix in markdown.SUFFIXES or (is_prose and markdown.matches(head)):
        yield from _markdown(file, text.read(MAX_RECORD + 1), reading)
    elif (header := csv_file.find_header(head)) and eigen_mesh.matches(header):
        yield from eigen_mesh.read(file.name, text, header, reading)
    elif header and (is_table or len(header.named) > 1):
        yield from csv_file.read(file.name, text, head, header, reading)
    elif is_table:
        raise Unreadable('No column of text was found. Add a header row, and name that column "text".')
    elif suffix in (".json", ".jsonl", ".ndjson"):
        yield from json_file.read(file.name, text, reading)
    elif suffix in plain_text.SUFFIXES:
        yield from plain_text.read(file, text, reading)
    else:
        raise Unreadable(f"This kind of file is not known. Import {KNOWN_FORMATS}.")


def _markdown(file: File, text: str, reading: Reading) -> Iterator[Item]:
    if len(text) > MAX_RECORD:
        raise Unreadable(f"This note is over {MAX_RECORD:,} characters. Split it, or rename it to .txt.")
    if mem0.matches_markdown(text):
        return mem0.read_markdown(text, Place(file.name), reading)
    return markdown.read(file, text, reading)
