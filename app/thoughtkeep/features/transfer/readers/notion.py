"""Notion's "Markdown & CSV": a file for each page and a table for each database, named with their ids."""

import re
from collections.abc import Iterator
from dataclasses import replace

from thoughtkeep.features.transfer.readers import markdown
from thoughtkeep.features.transfer.readers.properties import front_matter, named_lines
from thoughtkeep.features.transfer.readers.records import Item, Reading, Record
from thoughtkeep.features.transfer.readers.walk import File

FORMAT = "notion"

_NAME = re.compile(r"(.*) ([0-9a-f]{32})(?:_all)?")
_PROPERTIES = re.compile(r"\n*+((?:[^\n:]{1,80}: .*+\n){1,200})")


def matches(file: File) -> bool:
    """Whether Notion named this file."""
    return bool(_NAME.fullmatch(file.path.stem))


def read(file: File, text: str, reading: Reading) -> Iterator[Item]:
    """One page. Its heading has the whole title, and a database's page has its properties below that."""
    title, _, page_id = file.path.stem.rpartition(" ")
    properties, body = front_matter(text + "\n")
    if heading := markdown.HEADING.match(body):
        title, body = heading[1].strip(), body[heading.end() :]
    if not properties and (block := _PROPERTIES.match(body)):
        properties, body = named_lines(block[1], ":"), body[block.end() :]
    for item in markdown.note(file, title, properties, body, reading):
        if isinstance(item, Record):
            yield replace(
                item, format=FORMAT, key=page_id, known_by="id", as_markdown="id", text=item.text or title
            )
        else:
            yield item
