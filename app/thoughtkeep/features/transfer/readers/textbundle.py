"""A TextBundle: a folder with a note's text, `info.json` and `assets`. Bear's backups are made of them."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from pydantic import BaseModel, Field

from thoughtkeep.features.transfer.readers import markdown
from thoughtkeep.features.transfer.readers.moments import moment
from thoughtkeep.features.transfer.readers.properties import front_matter
from thoughtkeep.features.transfer.readers.records import (
    ENCRYPTED,
    Item,
    Link,
    Reading,
    Record,
    Skipped,
    Unreadable,
)
from thoughtkeep.features.transfer.readers.walk import Archive

INFO = "info.json"
TEXTS = ("text.md", "text.markdown", "text.txt")


class Bear(BaseModel):
    id: str | None = Field(None, alias="uniqueIdentifier")
    created: str | None = Field(None, alias="creationDate")
    trashed: bool | None = None
    archived: bool | None = None
    encrypted: bool | None = None


class Info(BaseModel):
    bear: Bear | None = Field(None, alias="net.shinyfrog.bear")


def matches(archive: Archive, name: str) -> bool:
    """Whether this is the text or the `info.json` of a bundle. A .textpack may have no folder around it."""
    path = PurePosixPath(name)
    if path.name not in (INFO, *TEXTS):
        return False
    is_whole = str(path.with_name(INFO)) in archive and _text_beside(archive, path) is not None
    return is_whole or path.parent.suffix.lower() == ".textbundle"


def read(archive: Archive, name: str, reading: Reading) -> Iterator[Item]:
    """The bundle's note, at its text. A locked note may have only an `info.json`."""
    path = PurePosixPath(name)
    if name != (_text_beside(archive, path) or name):
        return
    info = str(path.with_name(INFO))
    bear = Info.model_validate_json(archive.open(info).text()).bear if info in archive else None
    format, about = "bear" if bear else "textbundle", bear or Bear.model_validate({})
    if about.trashed:
        yield Skipped("a note in the trash", format)
        return
    if about.encrypted:
        raise Unreadable(ENCRYPTED)
    file = archive.open(name)
    properties, body = front_matter(file.text() if name != info else "")
    bundle = path.parent.name or archive.name
    heading = markdown.HEADING.match(body) if bear else None
    title = heading[1].strip() if heading else PurePosixPath(bundle).stem
    created = moment(about.created, reading)
    for item in markdown.note(file, title, properties, body, reading):
        if not isinstance(item, Record):
            yield item
            continue
        yield replace(
            item,
            format=format,
            key=about.id or bundle,
            known_by="id" if about.id else "name",
            as_markdown="name",
            captured_at=created or item.captured_at,
            status="archived" if about.archived else "open",
            links=(*item.links, Link("assets/")),
        )


def _text_beside(archive: Archive, path: PurePosixPath) -> str | None:
    return next((name for text in TEXTS if (name := str(path.with_name(text))) in archive), None)
