"""Our own export. Its thoughts are records like any others, and its other lines go to their owners."""

import io
import json
from collections.abc import Iterator

from thoughtkeep.core.exports import THOUGHTS_ORDER, files
from thoughtkeep.features.files.exported import exported_path
from thoughtkeep.features.transfer.readers.json_values import json_values
from thoughtkeep.features.transfer.readers.records import (
    NOT_UTF8,
    UNDECODED,
    Attachment,
    Fault,
    Item,
    Place,
    Record,
    Saved,
    Skipped,
    Unreadable,
    contained,
)
from thoughtkeep.features.transfer.readers.walk import Archive
from thoughtkeep.memory.spaces.spaces import as_repository
from thoughtkeep.memory.thoughts.exported import SavedThought

FORMAT = "thoughtkeep"
VERSION = 1
MANIFEST = "manifest.json"
THOUGHTS = ("thoughts", "notes", "files")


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
    orders = {name: parts[0].order for name, parts in files().items()} | dict.fromkeys(
        THOUGHTS, THOUGHTS_ORDER
    )
    repositories = set[str]()
    for table in sorted(orders, key=orders.__getitem__):
        if (name := f"{folder}{table}.jsonl") in archive:
            yield from contained(Place(name), _table(archive, name, table, repositories))


def _table(archive: Archive, name: str, table: str, repositories: set[str]) -> Iterator[Item]:
    text = io.TextIOWrapper(archive.open(name).stream, "utf-8-sig", errors="surrogateescape")
    for found in json_values(name, text):
        if isinstance(found, Fault):
            yield found
        elif UNDECODED.search(json.dumps(found[1], ensure_ascii=False)):
            yield Fault(found[0], NOT_UTF8)
        else:
            line = json.dumps(_qualified(table, found[1], repositories))
            yield from contained(found[0], _line(archive, found[0], table, line))


def _qualified(table: str, line: object, repositories: set[str]) -> object:
    """Here a personal space may have the name of a repository of the export, whose spaces come first."""
    if not isinstance(line, dict):
        return line
    if table == "spaces" and line.get("kind") == "repository":
        repositories.add(str(line.get("name")))
    return line | {
        field: as_repository(name)
        for field in (("name",) if table == "spaces" else ("space", "layer"))
        if isinstance(name := line.get(field), str) and name in repositories
    }


def _line(archive: Archive, place: Place, table: str, line: str) -> Iterator[Item]:
    if table in THOUGHTS:
        saved = SavedThought.model_validate_json(line)
        attachment = None
        if saved.file:
            path = place.file.removesuffix(f"{table}.jsonl") + exported_path(saved.id, saved.file)
            if path not in archive:
                raise Unreadable(f"Its file {path} is missing. Import the whole zip.")
            attachment = Attachment(saved.file.name, lambda: archive.open(path).stream)
        yield Record(
            format=FORMAT, place=place, key=str(saved.id), text=saved.text, saved=saved, attachment=attachment
        )
    else:
        shares = [(part, part.line.model_validate_json(line)) for part in files()[table]]
        yield Saved(FORMAT, place, shares, len(line))
