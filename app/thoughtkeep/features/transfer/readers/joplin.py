"""Joplin's JEX and its raw export: a file for each note, notebook, tag and resource, named by its id."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from thoughtkeep.features.transfer.readers.html_text import as_markdown
from thoughtkeep.features.transfer.readers.linked import MOST_LINKS
from thoughtkeep.features.transfer.readers.moments import moment
from thoughtkeep.features.transfer.readers.records import (
    ENCRYPTED,
    Item,
    Link,
    Place,
    Reading,
    Record,
    Skipped,
    Unreadable,
)
from thoughtkeep.features.transfer.readers.walk import DAMAGE, Archive

FORMAT = "joplin"
NOTE, RESOURCE, TAGGING = "1", "4", "6"
HTML = "2"
LONGEST_NAME = 400

_NAME = re.compile(r"[0-9a-fA-F]{32}\.md")
_REFERENCE = re.compile(r":/([0-9a-fA-F]{32})")


class Export:
    """What notes refer to lies anywhere among them, so it is gathered first."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._titles: dict[str, str] = {}
        self._resources: set[str] = set()
        self._tags = defaultdict[str, list[str]](list)
        self.names: set[str] = set()
        self._notes: set[str] = set()
        for name in archive:
            # A file that cannot be opened is reported when its turn comes.
            with suppress(Unreadable, *DAMAGE):
                if _NAME.fullmatch(PurePosixPath(name).name):
                    self._gather(name)

    def _gather(self, name: str) -> None:
        title, _, fields = _parts(self._archive.open(name).text())
        if not (kind := fields.get("type_")):
            return
        own_id = PurePosixPath(name).stem
        self.names.add(name)
        self._titles[own_id] = title[:LONGEST_NAME]
        if kind == NOTE:
            self._notes.add(name)
        elif kind == RESOURCE:
            self._resources.add(own_id)
        elif kind == TAGGING:
            self._tags[fields.get("note_id", "")[:32]].append(fields.get("tag_id", "")[:32])

    def read(self, name: str, reading: Reading) -> Iterator[Item]:
        """A note, with its notebook as its thread."""
        if name not in self._notes:
            return
        title, body, fields = _parts(self._archive.open(name).text())
        if fields.get("deleted_time", "0") not in ("", "0"):
            yield Skipped("a note in the trash", FORMAT)
            return
        if fields.get("encryption_applied") == "1":
            raise Unreadable(ENCRYPTED)
        own_id, titles = PurePosixPath(name).stem, self._titles
        resources = [each for each in dict.fromkeys(_REFERENCE.findall(body)) if each in self._resources]
        text = as_markdown(body) if fields.get("markup_language") == HTML else body
        text = _REFERENCE.sub(
            lambda to: f"<{titles[to[1]]}>" if titles.get(to[1]) else to[0], text, MOST_LINKS
        )
        yield Record(
            format=FORMAT,
            place=Place(name),
            key=own_id,
            text=f"{text}\n\n{fields.get('source_url', '')}".strip() or title,
            title=title,
            captured_at=moment(fields.get("user_created_time") or fields.get("created_time"), reading),
            tags=tuple(sorted(filter(None, map(titles.get, self._tags[own_id])))),
            thread=titles.get(fields.get("parent_id", "")),
            status="open" if fields.get("todo_completed", "0") in ("", "0") else "completed",
            links=tuple(Link(f"resources/{each}.*", titles[each]) for each in resources),
        )


def _parts(text: str) -> tuple[str, str, dict[str, str]]:
    """A title and a body, either of which may be missing, and the fields below the last empty line."""
    words, _, below = text.rstrip().rpartition("\n\n")
    title, _, body = words.partition("\n")
    lines = (line.partition(":") for line in below.split("\n", 200))
    return title.strip(), body.strip(), {name: value.strip() for name, _, value in lines}
