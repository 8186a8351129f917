"""The files that notes link to: finding them in the archive, and making records of them."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from urllib.parse import unquote

from thoughtkeep.features.transfer.readers.hashtags import prose
from thoughtkeep.features.transfer.readers.records import (
    Attachment,
    Link,
    Place,
    Record,
    Skipped,
    content_key,
)
from thoughtkeep.features.transfer.readers.walk import Archive
from thoughtkeep.language.normal_forms import normalize

MOST_LINKS = 5_000
LONGEST_THREAD = 80
MEDIA = re.compile(
    r"(?i)\.(?:png|jpe?g|gif|webp|svg|hei[cf]|avif|bmp|tiff?|ico"
    r"|mp[34]|m4a|aac|wav|ogg|flac|amr|3gp|mov|webm|\*)$"
)
DOCUMENT = re.compile(r"(?i)\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|epub|eml)$")

_LINK = re.compile(
    r"""\[\[([^\[\]|#\n]{1,500}+)
    | \]\(\ ?<([^<>\n]{1,500}+)>
    | \]\(((?:[^()"\n]|\([^()\n]{0,50}+\)){1,500}+)
    | ^\ {0,3}\[[^\[\]\n]{1,200}+\]:\ ++(\S{1,500}+)
    | \b(?:src|href)="([^"\n]{1,500}+)"
    """,
    re.VERBOSE | re.MULTILINE,
)
_LOCAL_FILE = re.compile(r"(?i)(?![a-z][a-z0-9+.-]*:|//).*\.(?!md$|markdown$)[a-z0-9]{1,8}")


def links_in(text: str) -> tuple[Link, ...]:
    """The files that Markdown links to or embeds, other than notes."""
    found = ("".join(each) for piece in prose(text) for each in _LINK.findall(piece))
    paths = (re.split(r"#|\?", path)[0].strip("\\ ") for path in found)
    return tuple(map(Link, list(dict.fromkeys(filter(_LOCAL_FILE.fullmatch, paths)))[:MOST_LINKS]))


def attached(note: Record, attachment: Attachment, fingerprint: object) -> Record:
    """A file as a record with its note's date and tags. It is known by its bytes, wherever it lies."""
    return Record(
        format=note.format,
        place=note.place,
        key=content_key("file", fingerprint),
        text=attachment.name,
        captured_at=note.captured_at,
        tags=note.tags,
        thread=_thread(note),
        status="archived" if note.status == "archived" else "open",
        attachment=attachment,
    )


def _thread(note: Record) -> str:
    return note.title or note.text[:LONGEST_THREAD].partition("\n")[0].lstrip("# ")


class LinkedFiles:
    """Which note each file of an archive belongs to."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._owners: dict[str, tuple[Record, str | None]] = {}
        self._by_ending: dict[str, str] = {}
        for name in sorted(archive, key=len):
            path = PurePosixPath(name.casefold())
            self._by_ending[f"/{path}"] = name
            for ending in (path.name, f"{path.stem}.*") if path.suffix != ".json" else ():
                self._by_ending.setdefault(ending, name)
                self._by_ending.setdefault(f"{path.parent.name}/{ending}", name)

    def claim(self, note: Record) -> Iterator[Skipped]:
        """Note the files that are this note's, and tell of those that are missing."""
        folder = posixpath.dirname(note.place.file)
        brief = replace(note, text="", title=_thread(note), links=())
        for link in note.links:
            if link.path.endswith("/"):
                self._owners[posixpath.join(folder, link.path)] = brief, None
            elif name := self._find(folder, link.path) or self._find(folder, unquote(link.path)):
                self._owners.setdefault(name, (brief, link.name))
            else:
                yield from missing(link)

    def _find(self, folder: str, path: str) -> str | None:
        """From the note's folder, or else by its ending, as Obsidian does."""
        path = normalize("NFC", path)
        beside = posixpath.normpath(posixpath.join(folder, path))
        if beside in self._archive:
            return beside
        ending = "/".join([part for part in path.casefold().split("/") if part.strip(".")][-2:])
        return self._by_ending.get(f"/{beside.casefold()}") or self._by_ending.get(ending)

    def record(self, name: str, loose: Record | None = None) -> Record | None:
        """The file as a record, if it has a note or `loose` stands in for one."""
        path = PurePosixPath(name)
        owner, given = self._owners.get(name) or self._owners.get(f"{path.parent}/") or (loose, None)
        if owner is None:
            return None
        shown = given or path.name
        shown += path.suffix * (not PurePosixPath(shown).suffix)
        attachment = Attachment(shown, lambda: self._archive.open(name).stream)
        return replace(attached(owner, attachment, self._archive.fingerprint(name)), place=Place(name))


def missing(link: Link) -> Iterator[Skipped]:
    """A link such as [[Node.js]] may just as well mean a note."""
    if MEDIA.search(link.path) or DOCUMENT.search(link.path):
        yield Skipped("an attachment that the upload lacks")
