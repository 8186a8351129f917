"""The records of a JSON file, one at a time: a list, a wrapped list, JSON Lines, or one object.

The standard decoder runs over a sliding window. That bounds a record's size and depth, and lets
JSON Lines go on after a broken line, which an event parser cannot.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from thoughtkeep.features.transfer.readers.records import MAX_RECORD, Fault, Place, Unreadable

WINDOW = 1024 * 1024
# Decoded, `{},` takes 25 times its size, so length alone does not bound a record's memory.
MAX_PUNCTUATION = 2_000_000
# Each broken line costs a pass over the window, in which the decoder counts lines for its message.
MAX_BROKEN_IN_A_ROW = 1_000
LONGEST_LITERAL = 12
WRAPPERS = ("conversations", "results", "memories", "items", "thoughts")

# Day One and Logseq say their version first.
_VERSIONED = r'"metadata"\s*:\s*\{[^{}]{0,500}\}\s*,\s*"entries"|"version"\s*:\s*\d+\s*,\s*"blocks"'
_OPENING = re.compile(rf'\[|\{{\s*(?:"(?:{"|".join(WRAPPERS)})"|{_VERSIONED})\s*:\s*\[')
# Text that was copied from a chat or a web page brings its code fence along.
_GAP = re.compile(r"(?:[\s,\ufeff\x1a\x1e]++|```\w*+)*+")
_NEXT_OBJECT = re.compile(r"\n(?=\{)")
_DECODER = json.JSONDecoder()


class _Window:
    def __init__(self, text: TextIO) -> None:
        self._source = text
        self.text = ""
        self.position = 0
        self.line = 1

    def extend(self) -> bool:
        rest = self.text[self.position :]
        more = self._source.read(max(WINDOW, len(rest)))
        if more:
            self.text, self.position = rest + more, 0
        return bool(more)

    def advance(self, end: int) -> None:
        self.line += self.text.count("\n", self.position, end)
        self.position = end

    def next_character(self) -> str:
        while gap := _GAP.match(self.text, self.position):
            self.advance(gap.end())
            if self.position < len(self.text) or not self.extend():
                break
        return self.text[self.position : self.position + 1]

    def skip_to_next_object(self) -> None:
        while not (found := _NEXT_OBJECT.search(self.text, self.position)):
            self.advance(max(self.position, len(self.text) - 1))
            if not self.extend():
                return self.advance(len(self.text))
        return self.advance(found.end())

    def decode(self) -> Any:
        while True:
            try:
                value, end = _DECODER.raw_decode(self.text, self.position)
            except json.JSONDecodeError as error:
                at_end = error.msg.startswith("Unterminated") or error.pos > len(self.text) - LONGEST_LITERAL
                if at_end and len(self.text) - self.position >= MAX_RECORD:
                    raise Unreadable(f"One record is over {MAX_RECORD:,} characters. Split it.") from None
                is_long = len(self.text) - self.position >= WINDOW
                if not (at_end and self.extend()):
                    is_cut = error.msg.startswith("Unterminated") or error.pos == len(self.text)
                    cause = "it is cut off" if is_cut else error.msg.removesuffix(" at").lower()
                    raise Unreadable(f"This is not valid JSON: {cause}.") from None
                if is_long and sum(map(self.text.count, ",[{")) > MAX_PUNCTUATION:
                    raise Unreadable("One record holds too many values. Split it.") from None
            except RecursionError:
                raise Unreadable("This JSON is nested too deeply.") from None
            except ValueError:
                raise Unreadable("This JSON holds a number that is too long.") from None
            else:
                self.advance(end)
                return value


def json_values(name: str, text: TextIO) -> Iterator[tuple[Place, Any] | Fault]:
    """Each record with its place, or the fault that stands where it should be."""
    window = _Window(text)
    broken = 0
    while window.next_character():
        if opening := _OPENING.match(window.text, window.position):
            window.advance(opening.end())
            yield from _elements(name, window)
            window.skip_to_next_object()
            continue
        place = Place(name, f"line {window.line}")
        try:
            yield place, window.decode()
            broken = 0
        except Unreadable as error:
            if (broken := broken + 1) >= MAX_BROKEN_IN_A_ROW:
                yield Fault(place, f"{broken:,} lines in a row are not JSON, so the rest was left.")
                return
            yield Fault(place, str(error))
            window.skip_to_next_object()


def _elements(name: str, window: _Window) -> Iterator[tuple[Place, Any] | Fault]:
    number = 0
    while window.next_character() != "]":
        number += 1
        place = Place(name, f"record {number}")
        try:
            yield place, window.decode()
        except Unreadable as error:
            yield Fault(place.at(f"line {window.line}"), f"{error} The rest of the list cannot be read.")
            return
