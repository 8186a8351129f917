"""A page of Roam's or Logseq's JSON, which is a tree of blocks, as a note of nested lists."""

import re
from collections.abc import Iterator
from typing import Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from thoughtkeep.features.transfer.readers.hashtags import tags_of
from thoughtkeep.features.transfer.readers.html_text import DEEPEST_INDENT
from thoughtkeep.features.transfer.readers.linked import MOST_LINKS
from thoughtkeep.features.transfer.readers.markdown import LOGSEQS_OWN
from thoughtkeep.features.transfer.readers.moments import date_in_name, moment
from thoughtkeep.features.transfer.readers.records import MAX_RECORD, Item, Place, Reading, Record, Unreadable

LONGEST_QUOTE = 500

_BOXES = {"{{[[TODO]]}}": "[ ]", "{{TODO}}": "[ ]", "{{[[DONE]]}}": "[x]", "{{DONE}}": "[x]"}
_MARK = re.compile(r"\(\(([\w-]{9,36})\)\)|" + "|".join(map(re.escape, _BOXES)))
_TAGS = re.compile(r"(?im)^[- ]{0,9}tags::(.*)")


class Block(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str | None = Field(None, validation_alias=AliasChoices("uid", "id"))
    text: str | None = Field(None, validation_alias=AliasChoices("string", "content", "page-name", "title"))
    written: str | None = Field(None, validation_alias=AliasChoices("create-time", "edit-time"))
    properties: dict[str, Any] | None = None
    children: list["Block"] | None = None


def matches(value: dict[str, Any]) -> bool:
    """Whether this is a page of either."""
    is_roams = "title" in value and bool(value.keys() & {"children", "create-time", "edit-time"})
    return "page-name" in value or (is_roams and not value.keys() & {"text", "content", "body"})


def read(value: dict[str, Any], place: Place, reading: Reading) -> Iterator[Item]:
    """One page. A reference to a block of the same page becomes that block's words."""
    page = Block.model_validate(value)
    title, blocks = page.text or "", list(_descend(page, 0))
    quotes = {block.id: block.text[:LONGEST_QUOTE] for _, block in blocks if block.text}
    lines, size = [], 0
    for depth, block in blocks:
        if block.text:
            indent = "  " * min(depth, DEEPEST_INDENT)
            if (size := size + len(block.text) + len(indent) * block.text.count("\n")) > MAX_RECORD:
                raise Unreadable(f"One record is over {MAX_RECORD:,} characters. Split it.")
            lines.append(f"{indent}- " + LOGSEQS_OWN.sub("", block.text).replace("\n", f"\n{indent}  "))
    text = _MARK.sub(
        lambda mark: _BOXES.get(mark[0]) or quotes.get(mark[1] or "", mark[0]), "\n".join(lines), MOST_LINKS
    )
    given = (page.properties or {}).get("tags") or ",".join(_TAGS.findall(text))
    listed = map(str, given) if isinstance(given, list) else re.split(r",|\s(?=#|\[\[)", str(given))
    written = page.written or next((block.written for _, block in blocks if block.written), None)
    yield Record(
        format="logseq" if "page-name" in value else "roam",
        place=place,
        # Logseq gives a page another id whenever it indexes the graph anew.
        key=title if "page-name" in value or not page.id else f"{page.id}/{title}",
        known_by="name",
        text=text,
        title=title,
        captured_at=date_in_name(title, reading) or moment(written, reading),
        tags=tags_of(text, listed),
    )


def _descend(block: Block, depth: int) -> Iterator[tuple[int, Block]]:
    for child in block.children or ():
        yield depth, child
        yield from _descend(child, depth + 1)
