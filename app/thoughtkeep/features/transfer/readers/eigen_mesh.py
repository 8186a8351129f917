"""Eigen Mesh's export. Its thoughts and text files are read; the rest is derived, and is derived again."""

from collections.abc import Iterator
from typing import TextIO

from thoughtkeep.features.transfer.readers.csv_file import Header, rows
from thoughtkeep.features.transfer.readers.moments import moment
from thoughtkeep.features.transfer.readers.records import (
    Fault,
    Item,
    Place,
    Reading,
    Record,
    contained,
    content_key,
)
from thoughtkeep.features.transfer.readers.rows import STATUSES, plain_name

FORMAT = "eigen-mesh"
TABLES = ("thoughts.csv", "text_files.csv")


def matches(header: Header) -> bool:
    """Whether this is its table of thoughts or of text files."""
    cells = set(map(plain_name, header.cells))
    return {"id", "rawtext", "normalizedtext"} <= cells or {"id", "title", "bodytext"} <= cells


def read(name: str, text: TextIO, header: Header, reading: Reading) -> Iterator[Item]:
    """Thoughts as thoughts, and text files as notes."""
    for row in rows(name, text, header):
        if isinstance(row, Fault):
            yield row
        else:
            yield from contained(row[0], _row(*row, reading))


def _row(place: Place, cells: dict[str, str], reading: Reading) -> Iterator[Item]:
    row = {plain_name(name): cell.strip() for name, cell in cells.items()}
    is_note = "bodytext" in row
    text = row.get("bodytext" if is_note else "rawtext", "")
    yield Record(
        format=FORMAT,
        place=place,
        key=content_key(is_note, row.get("id") or text),
        text=text,
        title=(row.get("title") or "Untitled") if is_note else None,
        captured_at=moment(row.get("createdat"), reading),
        category=row.get("category", "").casefold() or None,
        status=STATUSES.get(row.get("status", "").casefold(), "open"),
    )
