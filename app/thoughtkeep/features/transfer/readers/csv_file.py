"""CSV as spreadsheets save it: any common separator, a title above the header, empty rows."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple, TextIO

from thoughtkeep.features.transfer.readers.moments import in_evident_order
from thoughtkeep.features.transfer.readers.records import (
    MAX_RECORD,
    Fault,
    Item,
    Place,
    Reading,
    Skipped,
    Unreadable,
    contained,
)
from thoughtkeep.features.transfer.readers.rows import columns, other_cells, plain_name, read_row

FORMAT = "csv"
SEPARATORS = ",;\t|"
MAX_ROWS_ABOVE_HEADER = 20
FENCE = "```"  # It ends a table that was copied from a chat.

_TOTAL = re.compile(r"(?i)(?:grand |sub-?)?totals?:?|(?:gesamt|zwischen)?summe:?|sum:?|gesamt:?")
_AMOUNT = re.compile(r"(?!\d+[./-]\d+[./-]\d\d(?:\d\d)?\b)[\W\d]*(?:[A-Z]{3})?")

csv.field_size_limit(MAX_RECORD)


class Header(NamedTuple):
    """A table's header: its separator, how many rows come before it, and its cells."""

    separator: str
    offset: int
    cells: list[str]
    has_names: bool = False

    @property
    def names(self) -> list[str]:
        """Its cells, numbered where one repeats another, so that no column hides another."""
        names: dict[str, None] = {}
        for number, cell in enumerate(self.cells, 1):
            names[f"{cell} ({number})".strip() if cell in names else cell] = None
        return list(names)

    @property
    def named(self) -> dict[str, str]:
        """The columns that are understood."""
        if not self.has_names:
            return columns(self.cells)
        name = next((cell for cell in self.cells if plain_name(cell) in ("name", "title")), self.cells[0])
        return columns(cell for cell in self.cells if cell != name) | {"text": name}


def header_of_names(head: str) -> Header:
    """The header of a table whose first column, or the one called so, names each row."""
    candidates = [
        Header(separator, offset, cells, has_names=True)
        for separator in SEPARATORS
        for offset, cells in enumerate(islice(_sample(head, separator), MAX_ROWS_ABOVE_HEADER))
        if cells and all(cells)
    ]
    return max(
        candidates,
        key=lambda header: (len(header.named), len(header.cells) > 1, -header.offset),
        default=Header(",", 0, ["Name"], has_names=True),
    )


def find_header(head: str) -> Header | None:
    """The row, under any separator, that names a column of text or links, and the most other known ones."""
    candidates = [
        Header(separator, offset, cells)
        for separator in SEPARATORS
        for offset, cells in enumerate(islice(_sample(head, separator), MAX_ROWS_ABOVE_HEADER))
        if columns(cells).keys() & {"text", "url"}
    ]
    return max(candidates, key=lambda header: (len(header.named), sum(map(bool, header.cells))), default=None)


def rows(name: str, text: TextIO, header: Header) -> Iterator[tuple[Place, dict[str, str]] | Fault]:
    """Each row under the header, by column name."""
    ended, names = False, header.names

    def lines() -> Iterator[str]:
        nonlocal ended
        yield from iter(lambda: text.readline(MAX_RECORD), "")
        ended = True

    reader = csv.reader(lines(), delimiter=header.separator, skipinitialspace=True)
    try:
        for number, cells in enumerate(islice(reader, header.offset + 1, None), header.offset + 2):
            place = Place(name, f"row {number}")
            if ended:  # Only an open quote makes the reader look past the last line for more of a row.
                yield Fault(place, "A quote is never closed, so the rest cannot be read. Close it.")
            elif any(cell.strip() for cell in cells[len(header.cells) :]):
                yield Fault(
                    place, f"It has more cells than the header. Quote text that holds {header.separator!r}."
                )
            elif (written := "".join(cells).strip()) and written != FENCE and cells != header.cells:
                yield place, dict(zip(names, cells, strict=False))
    except csv.Error as error:
        raise Unreadable(f"The table cannot be read past line {reader.line_num}: {error}.") from None


def read(name: str, text: TextIO, header: Header, reading: Reading, format: str = FORMAT) -> Iterator[Item]:
    """Every row as a thought."""
    named = header.named
    if named.get("date") == "time_added":
        format = "pocket"

    def date_of(row: tuple[Place, dict[str, str]] | Fault) -> str:
        return "" if isinstance(row, Fault) or "date" not in named else row[1].get(named["date"], "")

    for row, settled in in_evident_order(rows(name, text, header), date_of, reading):
        if isinstance(row, Fault):
            yield row
        elif _is_total(row[1]):
            yield Skipped("a row of totals", format)
        else:
            place, cells = row
            more = other_cells(cells, named)
            yield from contained(place, read_row(cells, named, place, settled, format, more))


def _is_total(cells: dict[str, str]) -> bool:
    label, *rest = filter(None, map(str.strip, cells.values()))
    return bool(_TOTAL.fullmatch(label)) and all(map(_AMOUNT.fullmatch, rest))


def _sample(head: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(head, newline=None), delimiter=separator, skipinitialspace=True)
