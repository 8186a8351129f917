"""CSV as spreadsheets save it: any common separator, a title above the header, empty rows."""

import csv
import io
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple, TextIO

from thoughtkeep.features.transfer.readers.json_values import MAX_RECORD
from thoughtkeep.features.transfer.readers.moments import evident_order
from thoughtkeep.features.transfer.readers.records import Fault, Item, Place, Reading, Unreadable, contained
from thoughtkeep.features.transfer.readers.rows import columns, read_row

FORMAT = "csv"
SEPARATORS = ",;\t|"
MAX_ROWS_ABOVE_HEADER = 20
FENCE = "```"  # It ends a table that was copied from a chat.

csv.field_size_limit(MAX_RECORD)


class Header(NamedTuple):
    """A table's header: its separator, how many rows come before it, and its cells."""

    separator: str
    offset: int
    cells: list[str]

    @property
    def named(self) -> dict[str, str]:
        """The columns that are understood."""
        return columns(self.cells)


def find_header(head: str) -> Header | None:
    """The row, under any separator, that names a column of text and the most other known columns."""
    candidates = [
        Header(separator, offset, cells)
        for separator in SEPARATORS
        for offset, cells in enumerate(islice(_sample(head, separator), MAX_ROWS_ABOVE_HEADER))
        if "text" in columns(cells)
    ]
    return max(candidates, key=lambda header: (len(header.named), sum(map(bool, header.cells))), default=None)


def rows(name: str, text: TextIO, header: Header) -> Iterator[tuple[Place, dict[str, str]] | Fault]:
    """Each row under the header, by column name."""
    ended = False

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
                yield place, dict(zip(header.cells, cells, strict=False))
    except csv.Error as error:
        raise Unreadable(f"The table cannot be read past line {reader.line_num}: {error}.") from None


def read(name: str, text: TextIO, head: str, header: Header, reading: Reading) -> Iterator[Item]:
    """Every row as a thought."""
    named = header.named
    if "date" in named and reading.date_order is None:
        column = header.cells.index(named["date"])
        dates = (cells[column] for cells in _sample(head, header.separator) if len(cells) > column)
        reading = replace(reading, date_order=evident_order(dates))
    for row in rows(name, text, header):
        if isinstance(row, Fault):
            yield row
        else:
            yield from contained(row[0], read_row(row[1], named, row[0], reading, FORMAT))


def _sample(head: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(head, newline=None), delimiter=separator, skipinitialspace=True)
