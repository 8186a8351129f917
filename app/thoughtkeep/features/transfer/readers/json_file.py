"""A JSON or JSON Lines file. Each record's keys say whose it is."""

import re
from collections.abc import Iterator
from typing import Any, TextIO

from thoughtkeep.features.transfer.readers import chatgpt, claude, keep, mcp_memory, mem0
from thoughtkeep.features.transfer.readers.json_values import WRAPPERS, json_values
from thoughtkeep.features.transfer.readers.records import Fault, Item, Place, Reading, Unreadable, contained
from thoughtkeep.features.transfer.readers.rows import columns, read_row

FORMAT = "jsonl"
VENDORS = (chatgpt, claude, keep, mcp_memory, mem0)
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
    for found in json_values(name, text):
        items = (
            [found] if isinstance(found, Fault) else contained(found[0], _unwrap(found[0], found[1], reading))
        )
        for item in items:
            understood = understood or not isinstance(item, Fault)
            faults += isinstance(item, Fault)
            if faults > MAX_OPENING_FAULTS and not understood:
                raise Unreadable(
                    f"None of its first {MAX_OPENING_FAULTS} records can be read, so it was left."
                )
            yield item


def _unwrap(place: Place, value: Any, reading: Reading) -> Iterator[Item]:
    is_wrapper = isinstance(value, dict) and "text" not in columns(value)
    wrapped = [value[key] for key in WRAPPERS if isinstance(value.get(key), list)] if is_wrapper else []
    if not wrapped:
        yield from _record(place, value, reading)
        return
    for number, inner in enumerate(wrapped[0], 1):
        at = Place(place.file, f"record {number}")
        yield from contained(at, _record(at, inner, reading))
    if value.get("next"):
        raise Unreadable("This is one page of a longer list. Fetch the pages after it, and import them too.")


def _record(place: Place, value: Any, reading: Reading) -> Iterator[Item]:
    if isinstance(value, str):
        value = {"text": value}
    if isinstance(value, dict):
        if {"id", "entries", "applicablePackages"} <= value.keys():
            raise Unreadable("This is an .eidet pack. Import it with `thoughtkeep repo pack-import`.")
        for vendor in VENDORS:
            if vendor.matches(value):
                yield from vendor.read(value, place, reading)
                return
        if "text" in (named := columns(value)):
            yield from read_row(value, named, place, reading, FORMAT)
            return
    raise Unreadable('This record is of no known export, and has no "text" field.')
