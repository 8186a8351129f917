"""Our own export. Its lines are passed on as they are; `transfer.restore` knows what they mean."""

import io
import json
from collections.abc import Iterator

from thoughtkeep.features.transfer.readers.json_values import json_values
from thoughtkeep.features.transfer.readers.records import (
    NOT_UTF8,
    UNDECODED,
    Fault,
    Item,
    Place,
    Saved,
    Skipped,
    Unreadable,
    contained,
)
from thoughtkeep.features.transfer.readers.walk import Archive

FORMAT = "thoughtkeep"
VERSION = 1
MANIFEST = "manifest.json"
# In the order in which they refer to one another.
TABLES = (
    "ontology",
    "spaces",
    "layers",
    "thoughts",
    "notes",
    "relations",
    "links",
    "entities",
    "projects",
    "chats",
)


def find_export(archive: Archive) -> str | None:
    """The folder that holds an export, which is not the top if it was unpacked and packed again."""
    name = min((name for name in archive if f"/{name}".endswith(f"/{MANIFEST}")), key=len, default=None)
    try:
        manifest = json.loads(archive.open(name).head) if name else None
    except (ValueError, RecursionError):
        return None
    if name is None or not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        return None
    if manifest.get("version") != VERSION:
        raise Unreadable("A newer Thoughtkeep made this export. Upgrade this one, and import it again.")
    return name.removesuffix(MANIFEST)


def read(archive: Archive, folder: str) -> Iterator[Item]:
    """Every line of every table. The vault beside them holds the same words, so it is not read."""
    yield Skipped("the export's manifest and readable copy", FORMAT)
    for table in TABLES:
        if (name := f"{folder}{table}.jsonl") in archive:
            yield from contained(Place(name), _table(archive, name, table))


def _table(archive: Archive, name: str, table: str) -> Iterator[Item]:
    text = io.TextIOWrapper(archive.open(name).stream, "utf-8-sig", errors="surrogateescape")
    for found in json_values(name, text):
        if isinstance(found, Fault):
            yield found
        elif UNDECODED.search(json.dumps(found[1], ensure_ascii=False)):
            yield Fault(found[0], NOT_UTF8)
        else:
            yield Saved(FORMAT, found[0], table, json.dumps(found[1]))
