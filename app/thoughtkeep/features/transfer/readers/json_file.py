"""A JSON or JSON Lines file. Each record's keys say whose it is."""

import re
from collections.abc import Iterator
from typing import Any, TextIO

from thoughtkeep.features.transfer.readers import (
    bookmarks,
    chatgpt,
    claude,
    day_one,
    foreign,
    keep,
    mcp_memory,
    mem0,
    outlines,
)
from thoughtkeep.features.transfer.readers.json_values import WRAPPERS, json_values
from thoughtkeep.features.transfer.readers.moments import in_evident_order
from thoughtkeep.features.transfer.readers.records import (
    Fault,
    Item,
    Place,
    Reading,
    Unknown,
    Unreadable,
    contained,
)
from thoughtkeep.features.transfer.readers.rows import columns, read_row

FORMAT = "jsonl"
VENDORS = (chatgpt, claude, keep, mcp_memory, mem0, day_one, outlines, bookmarks)
# A file that opens with this many faults is something else, and one error says so better.
MAX_OPENING_FAULTS = 100

_OBJECTS = re.compile(r"""[\[\s]*+\{\s*+["}]""")
_OTHER_LIST = re.compile(r"""\s*+\[\s*+(?:"|\]\s*+$|\[\s*+\[\s*+\[)""")
_ONLY_STRINGS = re.compile(r"""\s*+\[(?:\s*+"(?:[^"\\\n]|\\.)*+"\s*+,?)*+\s*+\]\s*+""")


def matches(head: str, *, named_as_prose: bool) -> bool:
    """Whether a file that begins so is JSON. JSON Lines may open with a broken line."""
    lines = [line for line in head.splitlines()[:20] if line.strip()]
    # A note may well open with a link such as ["Dune"](dune.md).
    is_list = _ONLY_STRINGS.fullmatch(head) if named_as_prose else _OTHER_LIST.match(head)
    objects = sum(line.startswith('{"') for line in lines)
    return bool(_OBJECTS.match(head) or is_list) or objects * 2 > len(lines)


def read(name: str, text: TextIO, reading: Reading) -> Iterator[Item]:
    """Every record of the file."""
    faults = 0
    understood = False
    values = (inner for found in json_values(name, text) for inner in _unwrapped(found))
    for found, settled in in_evident_order(values, _date_of, reading):
        items = [found] if isinstance(found, Fault) else contained(found[0], _record(*found, settled))
        for item in items:
            understood = understood or not isinstance(item, Fault)
            faults += isinstance(item, Fault)
            if faults > MAX_OPENING_FAULTS and not understood:
                raise Unreadable(
                    f"None of its first {MAX_OPENING_FAULTS} records can be read, so it was left."
                )
            yield item


def _unwrapped(found: tuple[Place, Any] | Fault) -> Iterator[tuple[Place, Any] | Fault]:
    place = found[0]
    value: Any = found[1]
    is_wrapper = (
        isinstance(value, dict) and "text" not in columns(value) and "applicablePackages" not in value
    )
    keys = (*WRAPPERS, "entries", "blocks") if is_wrapper else ()
    wrapped = next((value[key] for key in keys if isinstance(value.get(key), list)), None)
    if wrapped is None:
        yield found
        return
    for number, inner in enumerate(wrapped, 1):
        yield Place(place.file, f"record {number}"), inner
    if value.get("next"):
        yield Fault(
            place, "This is one page of a longer list. Fetch the pages after it, and import them too."
        )


def _date_of(found: tuple[Place, Any] | Fault) -> str:
    value = found[1]
    date = value.get(columns(value).get("date")) if isinstance(value, dict) else None
    return date if isinstance(date, str) else ""


def _record(place: Place, value: Any, reading: Reading) -> Iterator[Item]:
    if isinstance(value, str):
        value = {"text": value}
    if isinstance(value, dict):
        if {"id", "entries", "applicablePackages"} <= value.keys():
            raise Unreadable("This is an .eidet pack. Import it with `thoughtkeep repo pack-import`.")
        foreign.refuse_record(value)
        for vendor in VENDORS:
            if vendor.matches(value):
                yield from vendor.read(value, place, reading)
                return
        if "text" in (named := columns(value)):
            yield from read_row(value, named, place, reading, FORMAT)
            return
    raise Unknown('This record is of no known export, and has no "text" field.')
