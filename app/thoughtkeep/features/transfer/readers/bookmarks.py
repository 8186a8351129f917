"""Saved links: the HTML that browsers and Pocket export, and Pocket's highlights. None is fetched."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TextIO

from pydantic import BaseModel

from thoughtkeep.features.transfer.readers.html_text import WINDOW, tokens
from thoughtkeep.features.transfer.readers.moments import moment
from thoughtkeep.features.transfer.readers.records import (
    LINK_CATEGORY,
    Item,
    Place,
    Reading,
    Record,
    Skipped,
    contained,
    content_key,
)

FORMAT = "bookmarks"
DEEPEST_FOLDER = 200
LONGEST_NAME = 100
MOST_PIECES = 200

_OPENING = re.compile(r"(?i)<!doctype\s+netscape-bookmark|<title>\s*pocket export|<dt>\s*<a\s[^<>]*add_date")
# The folders that a browser has of itself say nothing about a link.
_ROOT_MARKS = {"personal_toolbar_folder", "unfiled_bookmarks_folder"}
_NO_PAGE = ("place:", "javascript:", "data:", "about:", "chrome:", "edge:")


@dataclass
class _Bookmark:
    given: dict[str, str]
    folder: str
    archived: bool
    title: list[str] = field(default_factory=list)
    description: list[str] = field(default_factory=list)


class Highlight(BaseModel):
    quote: str
    created_at: int | str | None = None


class Highlighted(BaseModel):
    url: str
    title: str | None = None
    highlights: list[Highlight]


def matches_html(head: str) -> bool:
    """Whether a page is a list of bookmarks."""
    return head.lstrip().startswith("<") and bool(_OPENING.search(head))


def read_html(name: str, text: TextIO, reading: Reading) -> Iterator[Item]:
    """Each link as a thought. Its folders become one nested tag."""
    for number, bookmark in enumerate(_bookmarks(text), 1):
        place = Place(name, f"record {number}")
        yield from contained(place, _record(bookmark, place, reading))


def _bookmarks(text: TextIO) -> Iterator[_Bookmark]:
    folders: list[str] = []
    heading: list[str] = []
    section: list[str] = []
    words: list[str] = []
    """Where the text that comes next belongs."""
    last = None
    for token in tokens(iter(lambda: text.read(WINDOW), "")):
        if isinstance(token, str):
            words += [token] * (len(words) < MOST_PIECES)
            continue
        if last and token.name in ("a", "h3", "/dl"):
            yield last
            last = None
        match token.name:
            case "a":
                folder = "/".join(filter(None, folders))
                last = _Bookmark(dict(token.attributes), folder, section == ["Read Archive"])
                words = last.title
            case "dd":
                words = last.description if last else []
            case "h1":
                words = section = []
            case "h3":
                heading = []
                words = [] if token.attributes.keys() & _ROOT_MARKS else heading
            case "dl":
                folders[DEEPEST_FOLDER:] = [_line(heading)[:LONGEST_NAME]]
                heading, words = [], []
            case "/dl":
                del folders[-1:]
                words = []
            case "/a" | "/h1" | "/h3" | "dt":
                words = []
    if last:
        yield last


def _line(words: list[str]) -> str:
    return " ".join("".join(words).split())


def _record(bookmark: _Bookmark, place: Place, reading: Reading) -> Iterator[Item]:
    given = bookmark.given
    url = given.get("href", "").strip()
    if not url or url.lower().startswith(_NO_PAGE):
        yield Skipped("a bookmark of no page", FORMAT)
        return
    added = given.get("add_date") or given.get("time_added") or ""
    tags = (tag.strip() for tag in (*given.get("tags", "").split(","), bookmark.folder))
    lines = (_line(bookmark.title), url, "".join(bookmark.description).strip())
    yield Record(
        format=FORMAT,
        place=place,
        key=content_key(url, bookmark.folder),
        text="\n".join(dict.fromkeys(filter(None, lines))),
        captured_at=moment(added.strip().lstrip("0"), reading),
        tags=tuple(filter(None, tags)),
        category=LINK_CATEGORY,
        status="archived" if bookmark.archived else "open",
    )


def matches(value: dict[str, Any]) -> bool:
    """Whether these are Pocket's highlights of a page."""
    return "url" in value and isinstance(value.get("highlights"), list) and len(value) <= 3


def read(value: dict[str, Any], place: Place, reading: Reading) -> Iterator[Item]:
    """Each highlight as a thought, with its page."""
    page = Highlighted.model_validate(value)
    for each in page.highlights:
        yield Record(
            format="pocket",
            place=place,
            key=content_key(page.url, each.quote),
            text="\n".join(filter(None, (f"> {each.quote}\n", page.title, page.url))),
            captured_at=moment(each.created_at, reading),
            category=LINK_CATEGORY,
        )
