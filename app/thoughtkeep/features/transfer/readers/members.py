"""The files of an archive: first those with notes, then the rest, since a note may claim any of those."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from thoughtkeep.features.transfer.readers import (
    eigen_mesh,
    joplin,
    json_file,
    markdown,
    notion,
    plain_text,
    textbundle,
    thoughtkeep,
)
from thoughtkeep.features.transfer.readers.linked import DOCUMENT, MEDIA, LinkedFiles
from thoughtkeep.features.transfer.readers.records import (
    DAMAGED,
    Fault,
    Item,
    Place,
    Reading,
    Record,
    Skipped,
    Unreadable,
    contained,
)
from thoughtkeep.features.transfer.readers.walk import DAMAGE, Archive, File

NO_WORDS = Skipped("a file with no words of yours")

_WITH_NOTES = (*markdown.SUFFIXES, ".json")
# What exports, vaults and repositories carry beside their words.
_COMPANION = re.compile(
    r"(?:^|/)(?:(?:UN)?LICEN[CS]E(?:[-_][\w.-]+)?|COPYING|(?:THIRD.PARTY.)?NOTICES?)(?:\.(?:txt|md))?$"
    r"|(?i:(?:^|/)(?:(?:chat|archive_browser)\.html|Labels\.txt|Thumbs\.db|desktop\.ini|file[-_][^/]*\.dat"
    r"|package(?:-lock)?\.json)$|(?:^|/)(?:node_modules|logseq/(?:bak|version-files))/)"
)
_CHATS = ("conversations.json", "conversations-000.json", "export_manifest.json")
# These count only beside chats: anywhere else, Shopping.json is somebody's list.
_CHAT_COMPANION = re.compile(
    r"(?:users?|user_settings|message_feedback|model_comparisons|shared_conversations|group_chats"
    r"|export_manifest|conversation_asset_file_names|shopping|sora)\.json|file[-_][A-Za-z0-9]{20}.*"
)


class Members:
    """`read_file` reads one that says by itself what it is."""

    def __init__(
        self, archive: Archive, reading: Reading, read_file: Callable[[File], Iterator[Item]]
    ) -> None:
        self._archive, self._reading, self._read_file = archive, reading, read_file
        self._linked = LinkedFiles(archive)
        self._joplin = joplin.Export(archive)
        self._formats: set[str | None] = set()
        self._notion_pages: set[str] = set()
        self._is_vault = any(name.lower().endswith(markdown.SUFFIXES) for name in archive)

    def __iter__(self) -> Iterator[Item]:
        archive = self._archive
        if archive.is_tar and not self._joplin.names:
            raise Unreadable("This is a tar archive. Unpack it, and import the folder or a zip of it.")
        if "[Content_Types].xml" in archive:
            raise Unreadable("This is an Office document. Save it as CSV or plain text, and import that.")
        export = thoughtkeep.find_export(archive)
        if export is not None:
            yield from thoughtkeep.read(archive, export)
        names = [name for name in archive if export is None or not name.startswith(export)]
        for name in sorted(names, key=lambda name: not self._may_hold_notes(name)):
            for item in contained(Place(name), self._member(name)):
                self._formats.add(None if isinstance(item, Fault) else item.format)
                if isinstance(item, Record) and item.links:
                    yield from self._linked.claim(item)
                    yield replace(item, links=())
                else:
                    yield item

    def _may_hold_notes(self, name: str) -> bool:
        path = PurePosixPath(name)
        is_resource = path.parent.name in ("assets", "resources") and path.suffix.lower() == ".json"
        is_own = name.lower().endswith(_WITH_NOTES) and not is_resource
        return is_own or textbundle.matches(self._archive, name)

    def _member(self, name: str) -> Iterator[Item]:
        try:
            if record := self._linked.record(name):
                yield record
            elif name in self._joplin.names:
                yield from self._joplin.read(name, self._reading)
            elif textbundle.matches(self._archive, name):
                yield from textbundle.read(self._archive, name, self._reading)
            elif self._is_companion(name):
                yield NO_WORDS
            elif MEDIA.search(name) or DOCUMENT.search(name):
                yield self._loose(name)
            else:
                yield from self._without_doubles(self._unless_foreign(name))
        except DAMAGE:
            raise Unreadable(DAMAGED) from None

    def _loose(self, name: str) -> Item:
        """A document was put in a folder on purpose. Elsewhere it is a trashed note's, or left over."""
        if DOCUMENT.search(name) and self._formats <= {None, markdown.FORMAT, plain_text.FORMAT}:
            written = markdown.file_date(self._archive.open(name), self._reading)
            loose = Record(format=markdown.FORMAT, place=Place(name), key="", text="", captured_at=written)
            return self._linked.record(name, loose) or NO_WORDS
        return Skipped("a file that no note links to")

    def _unless_foreign(self, name: str) -> Iterator[Item]:
        """Programs keep files of their own in vaults and exports, and think of new ones all the time."""
        items = contained(Place(name), self._read_file(self._archive.open(name)))
        if (first := next(items, None)) is None:
            return
        beside_chats = self._beside(name, *_CHATS) and not name.endswith(_CHATS)
        is_unknown = isinstance(first, Fault) and first.is_unknown
        if isinstance(first, Fault) and name.lower().endswith(".json") and not first.place.within:
            is_unknown = False  # It is no JSON at all, so it is broken.
        is_rows = isinstance(first, Record) and first.format == json_file.FORMAT and name.endswith(".json")
        is_export = beside_chats and self._beside(name, "user.json", "users.json", "export_manifest.json")
        in_export = self._is_vault or beside_chats or self._formats & {"chatgpt", "claude", "keep"}
        is_wanted = name.lower().endswith((*markdown.SUFFIXES, ".txt", ".jsonl", ".csv", ".tsv", *_CHATS))
        if (is_unknown and in_export and not is_wanted) or (is_rows and is_export):
            yield Skipped("a file of an unknown kind")
        else:
            yield first
            yield from items

    def _without_doubles(self, items: Iterator[Item]) -> Iterator[Item]:
        """Notion has a database's rows both as pages and in a table."""
        for item in items:
            if isinstance(item, Record) and item.format == notion.FORMAT:
                if item.title is not None:
                    self._notion_pages.add(item.title[: markdown.LONGEST_TITLE])
                elif item.text[: markdown.LONGEST_TITLE].partition("\n")[0] in self._notion_pages:
                    yield Skipped("a row that came in as a page", notion.FORMAT)
                    continue
            yield item

    def _beside(self, name: str, *siblings: str) -> bool:
        return any(str(PurePosixPath(name).with_name(each)) in self._archive for each in siblings)

    def _is_companion(self, name: str) -> bool:
        path = PurePosixPath(name)
        is_eigen_mesh = self._beside(name, "manifest.json") and self._beside(name, "thoughts.csv")
        if is_eigen_mesh and (path.suffix == ".csv" or path.name in ("manifest.json", "graph.json")):
            return path.name not in eigen_mesh.TABLES
        if _CHAT_COMPANION.fullmatch(path.name):
            return self._beside(name, *_CHATS)
        twin = {".html": f"{path.stem}.json", ".csv": f"{path.stem}_all.csv"}.get(path.suffix)
        is_a_programs = self._is_vault and (not path.suffix or path.parent.name == "logseq")
        return bool(
            _COMPANION.search(name)
            or (twin and self._beside(name, twin))
            or (is_a_programs and path.suffix in ("", ".edn"))
        )
