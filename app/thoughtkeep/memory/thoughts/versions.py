"""The texts that edits replaced. Each is sealed whole, or as a delta from the version after it."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import pairwise
from typing import Any, Protocol
from uuid import UUID

from pydantic_core import to_json

from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.thoughts.deltas import apply_delta, delta_of
from thoughtkeep.memory.thoughts.schemas import Thought, Version

# So that reading a version applies at most this many deltas. What is stored depends on it.
WHOLE_EVERY = 256
_COLUMN = "thought_version.content"


class PastVersion(Protocol):
    text: str
    title: str | None
    replaced_at: datetime


async def keep_version(db: Db, tenant: Tenant, old: Thought, next_text: str) -> None:
    """Keep what an edit is about to replace."""
    content = await tenant.runtime.in_background_if_long(
        old.text + next_text, _seal, tenant, old.id, old.version, old, next_text
    )
    await db.insert("thought_version", thought_id=old.id, version=old.version, content=content)


def version_rows(
    tenant: Tenant, thought_id: UUID, past: Sequence[PastVersion], text: str
) -> list[dict[str, Any]]:
    """The rows of `thought_version` for a whole past, oldest first, that led to `text`."""
    next_texts = [*(each.text for each in past), text][1:]
    return [
        {
            "thought_id": thought_id,
            "version": number,
            "replaced_at": each.replaced_at,
            "content": _seal(tenant, thought_id, number, each, next_text),
        }
        for number, (each, next_text) in enumerate(zip(past, next_texts, strict=True), 1)
    ]


def open_past(tenant: Tenant, thought: Thought, rows: Sequence[Row]) -> list[dict[str, Any]]:
    """The reverse of `version_rows`: each replaced `text`, `title` and `replaced_at`, oldest first."""
    rows = sorted((row for row in rows if row.version < thought.version), key=lambda row: -row.version)
    return [
        {"text": older.text, "title": older.title, "replaced_at": newer.written_at}
        for newer, older in pairwise(open_versions(tenant, thought, rows))
    ][::-1]


async def sealed_versions(
    db: Db, thought: Thought, oldest: int = 1, newest: int | None = None
) -> Sequence[Row]:
    """What `open_versions` needs to give the versions from `newest` back to `oldest`."""
    whole = -(-(newest or thought.version) // WHOLE_EVERY) * WHOLE_EVERY
    return await db.all(
        "SELECT * FROM thought_version WHERE thought_id = :id AND version BETWEEN :low AND :high "
        "ORDER BY version DESC",
        id=thought.id,
        low=oldest - 1,  # The version before tells when the oldest was written.
        high=min(whole, thought.version - 1),
    )


def open_versions(tenant: Tenant, thought: Thought, rows: Sequence[Row]) -> Iterator[Version]:
    """The versions that these rows reach, newest first, one at a time."""
    number, text, title = thought.version, thought.text, thought.title
    for row in rows:
        if row.version == number - 1:
            yield Version(version=number, text=text, title=title, written_at=tenant.localize(row.replaced_at))
        content = tenant.keys.unseal_json(row.content, _COLUMN, f"{thought.id}/{row.version}")
        text = content["text"] if "text" in content else apply_delta(content["delta"], text)
        number, title = row.version, content["title"]
    if number == 1:
        yield Version(version=1, text=text, title=title, written_at=thought.created_at)


async def load_version(db: Db, tenant: Tenant, thought: Thought, number: int) -> Version | None:
    """One version, if the thought has had it."""
    if not 0 < number <= thought.version:
        return None
    versions = open_versions(tenant, thought, await sealed_versions(db, thought, number, number))
    return next((each for each in versions if each.version == number), None)


def _seal(tenant: Tenant, thought_id: UUID, number: int, old: Thought | PastVersion, next_text: str) -> bytes:
    forms = [to_json({"text": old.text, "title": old.title})]
    if number % WHOLE_EVERY:
        forms.append(to_json({"delta": delta_of(old.text, next_text), "title": old.title}))
    return tenant.keys.seal_bytes(min(forms, key=len), _COLUMN, f"{thought_id}/{number}")
