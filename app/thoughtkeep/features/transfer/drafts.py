"""Make a record fit for capture: secrets are masked, and what is too long is split, never dropped."""

import re
from collections.abc import Iterator

from thoughtkeep.core.fields import fold
from thoughtkeep.core.settings import Settings
from thoughtkeep.features.transfer.readers.records import Record, content_key
from thoughtkeep.features.transfer.report import ImportOptions
from thoughtkeep.language.pieces import split_text
from thoughtkeep.memory.capture.secrets import mask_secrets
from thoughtkeep.memory.spaces.spaces import PACK_PREFIX
from thoughtkeep.memory.thoughts.schemas import FullDraft

CHAT_SPACE = "chats"
# Left to enrichment, every "I need to…" of years of chats would become an open task.
CHAT_CATEGORY = "observation"
LONGEST_LABEL = 400

_HALF_EMOJI = re.compile("[\ud800-\udfff]")


def clean(text: str) -> tuple[str, bool]:
    """Text that can be stored, and whether a secret was masked in it."""
    masked, kinds = mask_secrets(_HALF_EMOJI.sub("\ufffd", text))
    return masked, bool(kinds)


def drafts_of(
    record: Record, options: ImportOptions, settings: Settings, categories: set[str]
) -> Iterator[FullDraft]:
    """One draft, or one for each piece of a long text. Each `client_id` follows from the record's key."""
    text, redacted = clean(record.text)
    pieces = (
        [text] if len(text) <= settings.max_text_length else list(split_text(text, settings.max_text_length))
    )
    category = CHAT_CATEGORY if record.from_chat else record.category
    tags = [*record.tags, *filter(None, [record.category if category not in categories else None])]
    title = _label(record.title)
    key = content_key(record.format, record.key)[:32]
    for number, piece in enumerate(pieces, 1):
        yield FullDraft(
            text=piece,
            client_id=f"import:{key}:{number}",
            form="thought" if record.title is None else "note",
            title=None if record.title is None else (title or "Untitled") + f" ({number})" * (number > 1),
            captured_at=record.captured_at,
            space=options.space or (CHAT_SPACE if record.from_chat else _space(record)),
            thread=_label(record.thread) or (f"Text {key[:8]}" if len(pieces) > 1 else None),
            speaker=_label(record.speaker),
            category=category if category in categories else None,
            tags=list(filter(None, map(_label, tags[: settings.max_tags]))),
            importance=record.importance,
            forget_after=record.forget_after,
            author=record.author,
            status=record.status,
            provenance=record.format,
            source=_label(record.place.file),
            redacted=redacted,
        )


def _space(record: Record) -> str | None:
    name = _label(record.space)
    return None if name and fold(name).startswith(PACK_PREFIX) else name


def _label(text: str | None) -> str | None:
    return (text and clean(text)[0][:LONGEST_LABEL].strip()) or None
