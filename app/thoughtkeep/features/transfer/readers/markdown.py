"""A file of an Obsidian or Markdown vault, as a note."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any

import yaml

from thoughtkeep.features.transfer.readers.moments import moment
from thoughtkeep.features.transfer.readers.records import (
    Fault,
    Item,
    Place,
    Reading,
    Record,
    Skipped,
    Unreadable,
)
from thoughtkeep.features.transfer.readers.walk import File
from thoughtkeep.language.pieces import split_text

FORMAT = "markdown"
SUFFIXES = (".md", ".markdown", ".mdown")
TAG_KEYS = ("tags", "tag")
DATE_KEYS = ("created", "created_at", "date created", "creation date", "captured_at", "date")

_FRONT_MATTER = re.compile(r"\s*+---[ \t]*\n((?:.*\n){0,200}?)(?:---|\.\.\.)[ \t]*(?:\n|$)")
_HEADING = re.compile(r"\s*+#{1,3} \S")
_TAG_PROPERTY = re.compile(r"(?im)^tags?:.*\n(?:[ \t-].*\n)*")
_PROPERTY = re.compile(r"(?m)^(\w[\w ]*):.*\n(?:[ \t-].*\n)*")
_NOT_PROSE = re.compile(r"(?s)```.*?(?:```|$)|~~~.*?(?:~~~|$)|%%.*?(?:%%|$)|`[^`\n]*+`|<[^<>\n]*+>")
_INLINE_TAG = re.compile(r"(?<!\S)#([\w/-]+)")
_DATE_IN_NAME = re.compile(r"(?<!\d)(?:19|20)\d\d(-?)\d\d\1\d\d(?!\d)")
MAX_HEADER = 16_000
TAGS_WINDOW = 100_000


def matches(head: str) -> bool:
    """Whether text opens as Markdown does."""
    return bool(_FRONT_MATTER.match(head) or _HEADING.match(head))


def read(file: File, text: str, reading: Reading) -> Iterator[Item]:
    """The note, titled by its file name. Only properties that were read beyond doubt leave its text."""
    place = Place(file.name)
    folders = {folder.casefold().strip("_") for folder in file.path.parts[:-1]}
    if file.name.endswith(".excalidraw.md") or "templates" in folders:
        yield Skipped("a template or drawing", FORMAT)
        return
    properties: dict[str, Any] = {}
    body = text
    if header := _FRONT_MATTER.match(text):
        properties = _properties(header[1])
        body = text[header.end() :]
    tag_key, date_key = (next(filter(properties.get, keys), "") for keys in (TAG_KEYS, DATE_KEYS))
    try:
        written = moment(properties.get(date_key), reading)
    except Unreadable as error:
        yield Fault(place.at("front matter"), f"{error} The note was imported with its file's date.")
        written = None
    if header and (properties or not header[1].strip()):
        used = {tag_key, *(key for key in TAG_KEYS + DATE_KEYS if key in properties and not properties[key])}
        if _is_plain_date(properties.get(date_key), reading):
            used.add(date_key)
        others = _PROPERTY.sub(lambda found: "" if found[1].casefold() in used else found[0], header[1])
        text = f"---\n{others}---\n{body}" if others.strip() else body
    yield Record(
        format=FORMAT,
        place=place,
        key=file.name,
        known_by="name",
        text=text.strip(),
        title=file.path.stem,
        captured_at=written or file_date(file, reading),
        states_date=written is not None,
        tags=_tags(properties.get(tag_key, []), body),
    )


def file_date(file: File, reading: Reading) -> datetime | None:
    """The date in a file's name, or else the time at which it was last changed."""
    if named := _DATE_IN_NAME.search(file.path.stem):
        with suppress(Unreadable):
            return moment(named[0], reading)
    return moment(file.modified, reading)


def _is_plain_date(value: object, reading: Reading) -> bool:
    """Whether it reads the same whatever date order was chosen."""
    try:
        return moment(value, replace(reading, date_order=None)) is not None
    except Unreadable:
        return False


def _properties(header: str) -> dict[str, Any]:
    """The header's properties, every value a string. A broken header has none, and stays in the text."""
    # To YAML a hash starts a comment, but people write their tags with one.
    header = _TAG_PROPERTY.sub(lambda tags: tags[0].replace("#", ""), header)
    with suppress(yaml.YAMLError, RecursionError):
        loaded = yaml.load(header, yaml.BaseLoader) if len(header) <= MAX_HEADER else None
        if isinstance(loaded, dict):
            return {key.casefold(): value for key, value in loaded.items() if _is_flat(value)}
    return {}


def _is_flat(value: object) -> bool:
    return isinstance(value, str) or (isinstance(value, list) and all(isinstance(v, str) for v in value))


def _tags(given: str | list[str], body: str) -> tuple[str, ...]:
    listed = re.split(r"," if "," in given else r"\s", given) if isinstance(given, str) else given
    # A pattern holds the GIL while it searches, so a long note is read in pieces.
    pieces = (_NOT_PROSE.sub(" ", piece) for piece in split_text(body, TAGS_WINDOW))
    inline = [tag for piece in pieces for tag in _INLINE_TAG.findall(piece) if not tag.isdigit()]
    return tuple(dict.fromkeys(tag.strip("# ").lower() for tag in [*listed, *inline] if tag.strip("# ")))
