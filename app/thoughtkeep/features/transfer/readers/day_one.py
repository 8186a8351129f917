"""An entry of Day One's JSON. Its media lie in folders beside it, named by their MD5."""

import re
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, Field

from thoughtkeep.features.transfer.readers.moments import moment
from thoughtkeep.features.transfer.readers.records import Item, Link, Place, Reading, Record, content_key

FORMAT = "day-one"

# It escapes Markdown's signs in what was typed, down to each full stop.
_ESCAPE_OR_MEDIUM = re.compile(r"\\([!-/:-@\[-`{-~])|!\[\]\(dayone-moment:[\w/-]*+\)\n{0,2}")


class Medium(BaseModel):
    md5: str | None = None
    identifier: str = ""
    name: str | None = Field(None, alias="pdfName")


class Location(BaseModel):
    place: str | None = Field(None, alias="placeName")
    town: str | None = Field(None, alias="localityName")
    country: str | None = None


class RichText(BaseModel):
    contents: list[dict[str, Any]] = []


class Entry(BaseModel):
    uuid: str | None = None
    created: str = Field(alias="creationDate")
    text: str | None = None
    rich_text: str | None = Field(None, alias="richText")
    tags: list[str] | None = None
    location: Location | None = None
    photos: list[Medium] | None = None
    videos: list[Medium] | None = None
    audios: list[Medium] | None = None
    pdfs: list[Medium] | None = Field(None, alias="pdfAttachments")


def matches(value: dict[str, Any]) -> bool:
    """Whether this is an entry of a journal."""
    return "creationDate" in value and bool(value.keys() & {"uuid", "richText", "photos", "timeZone"})


def read(value: dict[str, Any], place: Place, reading: Reading) -> Iterator[Item]:
    """One entry as a thought, with the place where it was written as its last line."""
    entry = Entry.model_validate(value)
    text = _ESCAPE_OR_MEDIUM.sub(r"\1", entry.text or "").strip()
    if not text and entry.rich_text:
        runs = RichText.model_validate_json(entry.rich_text).contents
        text = "".join(str(run.get("text", "")) for run in runs).strip()
    if text and entry.location:
        text += "\n\n" + ", ".join(dict.fromkeys(filter(None, entry.location.model_dump().values())))
    yield Record(
        format=FORMAT,
        place=place,
        key=entry.uuid or content_key(entry.created, text),
        text=text.strip(),
        captured_at=moment(entry.created, reading),
        tags=tuple(entry.tags or ()),
        links=tuple(
            Link(f"{folder}/{medium.md5 or medium.identifier}.*", medium.name)
            for folder in ("photos", "videos", "audios", "pdfs")
            for medium in getattr(entry, folder) or ()
        ),
    )
