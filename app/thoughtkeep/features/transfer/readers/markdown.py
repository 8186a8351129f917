"""A file of an Obsidian, Logseq or other Markdown vault, as a note."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from urllib.parse import unquote

from thoughtkeep.features.transfer.readers.hashtags import tags_of
from thoughtkeep.features.transfer.readers.linked import links_in
from thoughtkeep.features.transfer.readers.moments import date_in_name, is_ambiguous, moment
from thoughtkeep.features.transfer.readers.properties import (
    FRONT_MATTER,
    Property,
    front_matter,
    page_properties,
)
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

FORMAT = "markdown"
SUFFIXES = (".md", ".markdown", ".mdown")
TAG_NAMES = ("tags", "tag")
DATE_NAMES = (
    *("created", "createdat", "createdtime", "createdon", "datecreated", "createddate", "creationdate"),
    *("erstellt", "erstelltam", "capturedat", "date", "datum"),
)
LONGEST_TITLE = 300

HEADING = re.compile(r"\s*+#{1,3} (\S.*)\n?")
LOGSEQS_OWN = re.compile(r"\n[ \t]*+(?:collapsed:: \w+|id:: [0-9a-f-]{36})(?=\n|$)")


def matches(head: str) -> bool:
    """Whether text opens as Markdown does."""
    return bool(FRONT_MATTER.match(head) or HEADING.match(head))


def read(file: File, text: str, reading: Reading) -> Iterator[Item]:
    """The note, titled by its properties or else by its file name."""
    folders = {folder.casefold().strip("_") for folder in file.path.parts[:-1]}
    if file.name.endswith(".excalidraw.md") or "templates" in folders:
        yield Skipped("a template or drawing", FORMAT)
        return
    title = file.path.stem
    if file.path.parent.name == "pages":  # Logseq escapes what a file's name cannot hold.
        title, text = unquote(title).replace("___", "/"), LOGSEQS_OWN.sub("", text)
    elif file.path.parent.name == "journals":
        text = LOGSEQS_OWN.sub("", text)
    properties, body = front_matter(text)
    if not properties:
        properties, body = page_properties(body)
    yield from note(file, title, properties, body, reading)


def note(
    file: File, title: str, properties: Sequence[Property], body: str, reading: Reading
) -> Iterator[Item]:
    """Only properties that were read beyond doubt leave the text."""
    place = Place(file.name)
    used = [each for each in properties if each.name in TAG_NAMES + DATE_NAMES and not each.written.strip()]
    tags: list[str] = []
    for each in properties:
        if each.name in TAG_NAMES:
            value = each.value
            tags += _listed(each.written.strip("[] \n") if value is None else value, each.is_yaml)
            used += [each] * (value is not None)
    if titled := next((each for each in properties if each.name == "title"), None):
        value = titled.value
        if isinstance(value, str) and 0 < len(value) <= LONGEST_TITLE:
            title = value
            used.append(titled)
    written = None
    dates = (each for name in DATE_NAMES for each in properties if each.name == name and each not in used)
    if dated := next(dates, None):
        value = dated.value
        spelling, is_range, _ = (value if isinstance(value, str) else dated.written).partition(" → ")
        try:
            written = moment(spelling.strip("[]\"' \n"), reading)
            used += [dated] * (not is_range and not is_ambiguous(spelling))
        except Unreadable as error:
            yield Fault(place.at("front matter"), f"{error} The note was imported with its file's date.")
    others = "".join(each.lines for each in properties if each not in used)
    if others.strip() and properties[0].is_yaml:
        others = f"---\n{others}---\n"
    text = (others + body).strip()
    yield Record(
        format=FORMAT,
        place=place,
        key=file.name,
        known_by="name",
        text=text or (title if used else ""),
        title=title,
        captured_at=written or file_date(file, reading),
        states_date=written is not None,
        tags=tags_of(body, tags),
        links=links_in(text),
    )


def file_date(file: File, reading: Reading) -> datetime | None:
    """The date in a file's name, or else the time at which it was last changed."""
    return date_in_name(file.path.stem, reading) or moment(file.modified, reading)


def _listed(tags: str | list[str], is_yaml: bool) -> list[str]:
    if isinstance(tags, list):
        return tags
    return re.split(r",|\s(?=#)" if "," in tags or not is_yaml else r"\s", tags)
