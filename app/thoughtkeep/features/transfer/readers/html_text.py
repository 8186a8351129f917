"""The HTML of a note, as Markdown: its words, lists, boxes, tables and links."""

import re
from collections.abc import Iterable, Iterator, Mapping
from html import unescape
from html.parser import HTMLParser
from typing import NamedTuple

from thoughtkeep.features.transfer.readers.records import DAMAGED, Unreadable

WINDOW = 256 * 1024
LONGEST_TAG = 8 * 1024 * 1024
DEEPEST_INDENT = 10

_HREF = re.compile(r'(?i)\shref="([^"]*+)"')
_LINES = {"div", "li", "tr", "dt", "dd", "ul", "ol"}
_PARAGRAPHS = {"p", "table", "blockquote", "pre", "hr", "h1", "h2", "h3", "h4", "h5", "h6"}
_UNSHOWN = {"script", "style", "title", "en-crypt"}


class Tag(NamedTuple):
    """The name of a closing tag begins with a slash."""

    name: str
    attributes: Mapping[str, str]


class _Tokens(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.found: list[Tag | str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        # Browsers write an address as it is, and the parser would make "®ion" of its "&region".
        if href := _HREF.search(self.get_starttag_text() or ""):
            given["href"] = re.sub(r"&#?\w{1,10};", lambda entity: unescape(entity[0]), href[1])
        self.found.append(Tag(tag, given))

    def handle_endtag(self, tag: str) -> None:
        self.found.append(Tag(f"/{tag}", {}))

    def handle_data(self, data: str) -> None:
        self.found.append(data)


def tokens(pieces: Iterable[str]) -> Iterator[Tag | str]:
    """The tags and the text between them."""
    parser = _Tokens()
    for piece in pieces:
        try:
            parser.feed(piece)
        except AssertionError:  # How the parser refuses a broken `<![`.
            raise Unreadable(DAMAGED) from None
        if len(parser.rawdata) > LONGEST_TAG:
            raise Unreadable(DAMAGED)
        yield from parser.found
        parser.found.clear()
    yield parser.rawdata  # Not `close()`, which is quadratic in what was never closed.


class _Markdown:
    def __init__(self, media: Mapping[str, str]) -> None:
        self.media = media
        self.written: list[str] = []
        self.breaks = 0
        """How many line ends are owed before the next word."""
        self.marker = ""
        self.lists: list[Tag] = []
        self.address = ""
        self.label_from = 0
        self.in_code = self.in_row = False
        self.unshown = ""

    def write(self, text: str) -> None:
        if self.breaks or self.marker:
            if not (text := text if self.in_code else text.lstrip()):
                return
            gap = " " * (not self.written[-1].endswith(" ")) if self.in_row else "\n" * min(self.breaks, 2)
            self.written.append(gap + self.marker)
            self.breaks, self.marker = 0, ""
        self.written.append(text)

    def words(self, text: str) -> None:
        if not self.unshown:
            self.write(text if self.in_code else re.sub(r"[ \t\r\n]+", " ", text).replace("\xa0", " "))

    def tag(self, tag: Tag) -> None:
        name, given = tag
        if self.unshown:
            self.unshown = "" if name == f"/{self.unshown}" else self.unshown
            return
        bare = name.removeprefix("/")
        self.breaks = max(self.breaks, 2 if bare in _PARAGRAPHS else int(bare in _LINES))
        self._lay_out(tag)
        self._show(name, given)

    def _lay_out(self, tag: Tag) -> None:
        name, given = tag
        match name:
            case "br":
                self.breaks += 1
            case "h1" | "h2" | "h3" | "h4" | "h5" | "h6":
                self.marker = "#" * int(name[1]) + " "
            case "ul" | "ol":
                self.lists.append(tag)
            case "/ul" | "/ol":
                del self.lists[-1:]
            case "li":
                style = given.get("style", "").replace(" ", "")
                box = "[x] " if "--en-checked:true" in style else "[ ] " * ("--en-checked" in style)
                sign = "1. " if self.lists and self.lists[-1].name == "ol" else "- "
                self.marker = "   " * min(len(self.lists) - 1, DEEPEST_INDENT) + sign + box
            case "en-todo":
                self.marker = (self.marker or "- ") + ("[x] " if given.get("checked") == "true" else "[ ] ")
            case "pre":
                self.write("```\n")
                self.in_code = True
            case "/pre":
                self.written.append("\n```")
                self.in_code = False
            case "td" | "th":
                self.breaks *= not self.in_row
                self.write(" | " if self.in_row else "| ")
                self.in_row = True
            case "/tr" | "/table" if self.in_row:
                self.written.append(" |")
                self.in_row = False

    def _show(self, name: str, given: Mapping[str, str]) -> None:
        match name:
            case "a":
                self.address, self.label_from = given.get("href", ""), len(self.written)
            case "/a" if self.address.startswith(("http:", "https:", "mailto:", ":/")):
                if self.address not in "".join(self.written[self.label_from :]):
                    self.write(f" ({self.address})")
                self.address = ""
            case "en-media" if medium := self.media.get(given.get("hash", "").lower()):
                self.write(f"[{medium}]")
            case "img" if given.get("alt"):
                self.write(f"[{given['alt']}]")
            case _ if name in _UNSHOWN:
                self.write("[encrypted]" * (name == "en-crypt"))
                self.unshown = name


def as_markdown(html: str, media: Mapping[str, str] | None = None) -> str:
    """`media` has the names of Evernote's attachments by their hashes."""
    markdown = _Markdown(media or {})
    for token in tokens(html[at : at + WINDOW] for at in range(0, len(html), WINDOW)):
        if isinstance(token, str):
            markdown.words(token)
        else:
            markdown.tag(token)
    return "\n".join(line.rstrip() for line in "".join(markdown.written).split("\n")).strip()
