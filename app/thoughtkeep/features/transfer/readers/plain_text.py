"""Plain text: each paragraph is a thought, and the file is their thread."""

from collections.abc import Iterator
from typing import TextIO

from thoughtkeep.features.transfer.readers.markdown import file_date
from thoughtkeep.features.transfer.readers.records import Item, Place, Reading, Record, content_key
from thoughtkeep.features.transfer.readers.walk import File

FORMAT = "text"
SUFFIXES = ("", ".txt", ".text")
MAX_PARAGRAPH = 1_000_000


def read(file: File, text: TextIO, reading: Reading) -> Iterator[Item]:
    """The file's paragraphs."""
    written = file_date(file, reading)
    for line, paragraph in _paragraphs(text):
        yield Record(
            format=FORMAT,
            place=Place(file.name, f"line {line}"),
            key=content_key(file.path.name, paragraph),
            known_by="content",
            text=paragraph,
            captured_at=written,
            thread=file.path.stem,
        )


def _paragraphs(text: TextIO) -> Iterator[tuple[int, str]]:
    lines: list[str] = []
    size = first = 0
    for number, line in enumerate(iter(lambda: text.readline(MAX_PARAGRAPH), ""), 1):
        if not line.isspace():
            first = first if lines else number
            lines.append(line)
            size += len(line)
        if lines and (line.isspace() or size >= MAX_PARAGRAPH):
            yield first, "".join(lines).strip()
            lines, size = [], 0
    if lines:
        yield first, "".join(lines).strip()
