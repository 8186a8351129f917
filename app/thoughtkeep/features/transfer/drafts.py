"""Make a record fit for capture: secrets are masked, and what is too long is split, never dropped."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from thoughtkeep.core.fields import fold
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.transfer.readers import markdown
from thoughtkeep.features.transfer.readers.records import Attachment, KnownBy, Place, Record, content_key
from thoughtkeep.features.transfer.report import ImportOptions
from thoughtkeep.language.pieces import split_text
from thoughtkeep.memory.capture.secrets import mask_secrets
from thoughtkeep.memory.spaces.spaces import PACK_PREFIX
from thoughtkeep.memory.thoughts import labels
from thoughtkeep.memory.thoughts.exported import SavedThought
from thoughtkeep.memory.thoughts.schemas import FullDraft

CHAT_SPACE = "chats"
# Left to enrichment, every "I need to…" of years of chats would become an open task.
CHAT_CATEGORY = "observation"
LONGEST_LABEL = 400

WINDOW = 100_000

_HALF_EMOJI = re.compile("[\ud800-\udfff]")
_RECORD = re.compile(r"import:[0-9a-f]{32}:\d+")


class Incoming(NamedTuple):
    """A draft, with what it is known by. See `Record`."""

    place: Place
    draft: FullDraft
    record_key: bytes | None
    content_key: bytes
    known_by: KnownBy
    states_date: bool
    saved: SavedThought | None
    attachment: Attachment | None = None
    alias_key: bytes | None = None
    as_markdown: tuple[bytes, KnownBy] | None = None


def clean(text: str) -> tuple[str, bool]:
    """Text that can be stored, and whether a secret was masked in it."""
    windows = (text[at : at + WINDOW] for at in range(0, len(text), WINDOW))  # A pattern holds the GIL.
    masked, kinds = mask_secrets("".join(_HALF_EMOJI.sub("\ufffd", window) for window in windows))
    return masked, bool(kinds)


def incoming_of(
    tenant: Tenant, record: Record, options: ImportOptions, categories: set[str]
) -> Iterator[Incoming]:
    """One for the record, or one for each piece of a long text."""
    for number, draft in enumerate(
        [_saved_draft(record.saved)] if record.saved else _drafts(tenant, record, options, categories)
    ):
        # An export carries the `client_id`, so the file that a thought came from is still known after one.
        named = _RECORD.match(draft.client_id or "")
        yield Incoming(
            record.place,
            draft,
            labels.client_key(tenant, named[0]) if named else None,
            labels.content_key(tenant, draft.text),
            record.known_by,
            record.states_date,
            record.saved,
            None if number else record.attachment,
            labels.client_key(tenant, f"{content_key(record.alias)}:{number}") if record.alias else None,
            (record_key(tenant, markdown.FORMAT, record.place.file, number + 1), record.as_markdown)
            if record.as_markdown
            else None,
        )


def _saved_draft(saved: SavedThought) -> FullDraft:
    saved.text, redacted = clean(saved.text)
    for version in saved.versions:
        version.text = clean(version.text)[0]
    # Its category comes with its past, since a thought keeps one that was removed from the ontology.
    fields = saved.model_dump(include=FullDraft.model_fields.keys() - {"category"})
    return FullDraft(**fields | {"redacted": saved.redacted or redacted})


def _drafts(
    tenant: Tenant, record: Record, options: ImportOptions, categories: set[str]
) -> Iterator[FullDraft]:
    settings = tenant.settings
    space = options.space or (CHAT_SPACE if record.from_chat else _space(record))
    text, redacted = clean(record.text)
    pieces = (
        [text] if len(text) <= settings.max_text_length else list(split_text(text, settings.max_text_length))
    )
    category = CHAT_CATEGORY if record.from_chat else record.category
    tags = [*record.tags, *filter(None, [record.category if category not in categories else None])]
    key = content_key(record.format, record.key)[:32]
    for number, piece in enumerate(pieces, 1):
        name = _record_name(record.format, record.key, number)
        yield FullDraft(
            text=piece,
            client_id=f"{name}:{content_key(space and fold(space), piece)[:16]}",
            form="thought" if record.title is None else "note",
            title=None if record.title is None else title_of(record.title, number),
            captured_at=record.captured_at,
            undated=record.captured_at is None,
            space=space,
            thread=label(record.thread) or (f"Text {key[:8]}" if len(pieces) > 1 else None),
            speaker=label(record.speaker),
            category=category if category in categories else None,
            tags=list(filter(None, map(label, tags[: settings.max_tags]))),
            importance=record.importance,
            forget_after=record.forget_after,
            author=record.author,
            status=record.status,
            provenance=record.format,
            source=label(record.place.file),
            redacted=redacted,
        )


def record_key(tenant: Tenant, format: str, key: str, number: int) -> bytes:
    """What the piece of that number of a record is known by."""
    return labels.client_key(tenant, _record_name(format, key, number))


def title_of(title: str, number: int) -> str:
    return (label(title) or "Untitled") + f" ({number})" * (number > 1)


def _record_name(format: str, key: str, number: int) -> str:
    return f"import:{content_key(format, key)[:32]}:{number}"


def _space(record: Record) -> str | None:
    name = label(record.space)
    return None if name and fold(name).startswith(PACK_PREFIX) else name


def label(text: str | None) -> str | None:
    return (text and clean(text)[0][:LONGEST_LABEL].strip()) or None
