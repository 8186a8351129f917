"""Exports that are recognised but not read. Their owners are told what they have, and what to do instead."""

import re
from typing import Any

from thoughtkeep.features.transfer.readers.records import Unreadable

AS_HTML = "Export the bookmarks as HTML, and import that."
AS_JSON = "Export it as JSON, and import that."
AS_MARKDOWN = "Export or convert it to Markdown, and import that."
AS_TABLE = "Convert it to CSV, and import that."
AS_ENEX = "Export it as ENEX, and import that."
UNPACK = "Unpack it, and import the folder or a zip of it."
AS_FILE = "To keep it as a file, drop it on the Capture page."

# What it is, a pattern for its name, a pattern for its first characters, and the remedy.
_FILES = (
    ("Notion HTML", r" [0-9a-f]{32}\.html$", "", AS_MARKDOWN),
    ("Evernote HTML", r"\.html?$", r'(?s).*content="(?:Evernote|evernote)', AS_ENEX),
    ("OneNote", r"\.one(?:pkg|toc2)?$", "", AS_MARKDOWN),
    ("Apple Notes", r"NoteStore\.sqlite$", "", AS_MARKDOWN),
    ("Day One Classic", r"\.doentry$", "", AS_JSON),
    ("Roam EDN", "", r"#datascript/DB", AS_JSON),
    ("Roam MessagePack", r"\.msgpack$", "", AS_JSON),
    ("Logseq EDN", r"\.edn$", r"(?s).*:block/", AS_JSON),
    ("Org mode", r"\.org$", "", AS_MARKDOWN),
    ("OPML", "", r"(?s)\s*<.{0,300}opml\b", AS_MARKDOWN),
    ("TiddlyWiki", r"\.html?$", r'(?s).*content="TiddlyWiki', AS_MARKDOWN),
    ("Firefox", r"\.jsonlz4$|places\.sqlite$", "", AS_HTML),
    ("Safari", r"Bookmarks\.plist$", "", AS_HTML),
    ("7-Zip, RAR", r"\.(?:7z|rar)$", "", UNPACK),
    ("PDF", "", "%PDF", AS_FILE),
    ("Mbox, EML", r"\.(?:mbox|eml)$", "", AS_FILE),
)
# What it is, keys that its JSON has, and the remedy.
_RECORDS = (
    ("Chrome JSON", {"roots", "version"}, AS_HTML),
    ("Firefox JSON", {"guid", "root", "children"}, AS_HTML),
    ("Simplenote JSON", {"activeNotes"}, AS_MARKDOWN),
    ("Standard Notes", {"content_type", "uuid", "content"}, AS_MARKDOWN),
    ("Trello", {"cards", "lists", "idOrganization"}, AS_TABLE),
    ("Telegram", {"name", "type", "id", "messages"}, AS_TABLE),
    ("Telegram", {"about", "chats"}, AS_TABLE),
    ("Google My Activity", {"header", "products", "time"}, AS_TABLE),
)


def refuse_file(name: str, head: str) -> None:
    """Raise if this is such a file."""
    for what, named, opening, remedy in _FILES:
        if re.search(named, name, re.IGNORECASE) and re.match(opening, head):
            raise _named(what, remedy)


def refuse_record(value: dict[str, Any]) -> None:
    """Raise if this is such a record."""
    for what, keys, remedy in _RECORDS:
        if keys <= value.keys():
            raise _named(what, remedy)


def _named(what: str, remedy: str) -> Unreadable:
    return Unreadable(f"This format cannot be imported: {what}. {remedy}")
