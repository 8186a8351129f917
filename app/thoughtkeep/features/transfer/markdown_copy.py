"""The readable half of an export: a file for each note, and one for each day's thoughts in a space."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date

import yaml

from thoughtkeep.core.fields import fold
from thoughtkeep.features.files.exported import exported_path
from thoughtkeep.memory.thoughts.exported import SavedThought

LONGEST_NAME_BYTES = 180

# What Windows refuses in a name, and what Obsidian cannot link to.
_UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*#^\[\]]+')
_RESERVED = re.compile(r"(?i)(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)")


class Vault:
    """Turns pages of thoughts, oldest first, into files with distinct names."""

    def __init__(self) -> None:
        self._taken: Counter[str] = Counter()
        self._day: date | None = None
        self._entries: dict[str, list[str]] = defaultdict(list)

    def files(self, page: Sequence[SavedThought]) -> Iterator[tuple[str, str]]:
        """The files that this page completes, as path and text. The trash is left out."""
        for thought in page:
            if thought.trashed_at:
                continue
            if thought.form == "note":
                yield self._path(thought.space, "Notes", thought.title or ""), _note(thought)
                continue
            if thought.captured_at.date() != self._day:
                yield from self.last_day()
                self._day = thought.captured_at.date()
            self._entries[thought.space].append(_entry(thought))

    def last_day(self) -> Iterator[tuple[str, str]]:
        """The files of the day that is still open."""
        while self._entries:
            space, entries = self._entries.popitem()
            yield self._path(space, "Thoughts", str(self._day)), "\n".join(entries)

    def _path(self, space: str, folder: str, name: str) -> str:
        path = wanted = f"vault/{_file_name(space)}/{folder}/{_file_name(name)}"
        while fold(path) in self._taken:
            self._taken[fold(wanted)] += 1
            path = f"{wanted} ({self._taken[fold(wanted)]})"
        self._taken[fold(path)] = 1
        return f"{path}.md"


def _file_name(name: str) -> str:
    safe = _UNSAFE.sub("-", name).encode()[:LONGEST_NAME_BYTES].decode(errors="ignore").strip(". ")
    return f"_{safe}" if _RESERVED.match(safe) else safe or "Untitled"


def _note(note: SavedThought) -> str:
    properties: dict[str, object] = {"created": note.captured_at.isoformat(timespec="seconds")}
    if note.tags:
        properties["tags"] = [_tag(tag) for tag in note.tags]
    if note.title and note.title != _file_name(note.title):
        properties["aliases"] = [note.title]
    header = yaml.safe_dump(properties, allow_unicode=True)
    # A note that came from a vault may have properties of its own, which these join.
    has_own = re.match(r"---\n\w[\w -]*:", note.text) and "\n---\n" in note.text
    return f"---\n{header}{note.text[4:]}\n" if has_own else f"---\n{header}---\n{note.text}\n"


def _entry(thought: SavedThought) -> str:
    status = None if thought.status == "open" else thought.status
    facts = filter(
        None, [f"{thought.captured_at:%H:%M}", thought.category, status, thought.thread, thought.speaker]
    )
    tags = " ".join(f"#{_tag(tag)}" for tag in thought.tags)
    file = ""
    if thought.file:
        file = f"[{_file_name(thought.file.name)}](../../../{exported_path(thought.id, thought.file)})"
    heading = "## " + " ".join(" · ".join(facts).split())
    return "\n\n".join(filter(None, [heading, thought.text, file, tags])) + "\n"


def _tag(tag: str) -> str:
    return re.sub(r"[^\w/-]+", "-", tag)
