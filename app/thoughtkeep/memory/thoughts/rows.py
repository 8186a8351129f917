"""The columns of `thought`: what a draft or an edit comes to, and writing them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Any, get_type_hints
from uuid import UUID

from thoughtkeep.core.jobs.kinds import Job
from thoughtkeep.core.jobs.queue import enqueue
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.thoughts.labels import LabelColumns, client_key, content_key, label_columns
from thoughtkeep.memory.thoughts.read import NEW_THOUGHT_COLUMNS, open_thought
from thoughtkeep.memory.thoughts.schemas import (
    DEFAULT_CONFIDENCE,
    DEFAULT_IMPORTANCE,
    Author,
    Editable,
    Form,
    FullDraft,
    Labels,
    Origin,
    Status,
    Thought,
)
from thoughtkeep.memory.thoughts.versions import keep_version


class NewRow(LabelColumns):
    """What is written for a new thought, with each column's type in Postgres."""

    id: Annotated[UUID, "uuid"]
    space_id: Annotated[UUID | None, "uuid"]
    form: Annotated[Form, "text"]
    status: Annotated[Status, "text"]
    author: Annotated[Author, "text"]
    importance: Annotated[float, "float8"]
    confidence: Annotated[float, "float8"]
    captured_at: Annotated[datetime, "timestamptz"]
    forget_after: Annotated[datetime | None, "timestamptz"]
    supersedes: Annotated[UUID | None, "uuid"]
    category_given: Annotated[bool, "boolean"]
    client_key: Annotated[bytes | None, "bytea"]
    content_key: Annotated[bytes, "bytea"]
    text: Annotated[bytes, "bytea"]


@dataclass(frozen=True, slots=True)
class Arrival:
    """How thoughts came in."""

    origin: Origin = "direct"
    import_id: UUID | None = None
    use_llm: bool = True


_TYPES = {
    name: hint.__metadata__[0]
    for name, hint in get_type_hints(NewRow, include_extras=True).items()
    if name != "tag_keys"
}
# Tag keys travel as array literals, since arrays of different lengths cannot be nested.
_INSERT = f"""
    INSERT INTO thought AS t ({", ".join(_TYPES)}, tag_keys, origin, import_id, use_llm)
    SELECT {", ".join(_TYPES)}, tag_keys::bigint[], :origin, :import_id, :use_llm
    FROM unnest({", ".join(f":{name}::{type_}[]" for name, type_ in _TYPES.items())}, :tag_keys::text[])
        AS new ({", ".join(_TYPES)}, tag_keys)
    ON CONFLICT (user_id, client_key) WHERE client_key IS NOT NULL DO NOTHING
    RETURNING {NEW_THOUGHT_COLUMNS}
"""


def new_row(tenant: Tenant, thought_id: UUID, draft: FullDraft, labels: Labels) -> NewRow:
    """Seal a draft. Its space is left open, since finding that takes the database."""
    author = draft.author or "user"
    return {
        "id": thought_id,
        "space_id": None,
        "form": draft.form,
        "status": draft.status,
        "author": author,
        "importance": DEFAULT_IMPORTANCE if draft.importance is None else draft.importance,
        "confidence": DEFAULT_CONFIDENCE[author] if draft.confidence is None else draft.confidence,
        "captured_at": tenant.localize(draft.captured_at) or datetime.now(UTC),
        "forget_after": tenant.localize(draft.forget_after),
        "supersedes": draft.supersedes,
        "category_given": draft.category is not None,
        "client_key": client_key(tenant, draft.client_id) if draft.client_id else None,
        "content_key": content_key(tenant, draft.text),
        "text": tenant.keys.seal(draft.text, "thought.text", thought_id),
        **label_columns(tenant, thought_id, labels),
    }


async def insert_thoughts(
    db: Db, tenant: Tenant, new: Sequence[NewRow], arrival: Arrival
) -> dict[UUID, Thought]:
    """Only `capture.store` calls this. A row whose `client_key` is taken is left out."""
    plain: Sequence[Mapping[str, Any]] = new
    columns = {name: [row[name] for row in plain] for name in _TYPES}
    rows = await db.all(
        _INSERT,
        **columns,
        tag_keys=[f"{{{','.join(map(str, row['tag_keys']))}}}" for row in new],
        origin=arrival.origin,
        import_id=arrival.import_id,
        use_llm=arrival.use_llm,
    )
    if replaced := {row.supersedes: row.id for row in rows if row.supersedes}:
        await db.run_many(
            "UPDATE thought SET superseded_by = :new, updated_at = now() WHERE id = :old",
            [{"old": old, "new": new_id} for old, new_id in replaced.items()],
        )
        await enqueue(db, Job.CHANGED, list(replaced))
    return {row.id: open_thought(tenant, row) for row in rows}


async def update_thought(
    db: Db, tenant: Tenant, old: Thought, change: Editable, text: str, labels: Labels
) -> None:
    """Write an edit of a locked thought, and queue what has to be made again."""
    columns = {**label_columns(tenant, old.id, labels), **_plain_columns(tenant, change)}
    if (text, labels.title) != (old.text, old.title):
        columns |= await _next_version(db, tenant, old, text)
        await enqueue(db, Job.EMBED, [old.id])
    elif "captured_at" in columns or labels.speaker != old.speaker:
        columns["enriched_version"] = 0  # What it follows and outdates, and its dates, have to be read again.
        await enqueue(db, Job.CONCLUDE, [old.id])
    elif columns.get("category_given") is False:
        columns["enriched_version"] = 0
        await enqueue(db, Job.ENRICH, [old.id])
    assignments = ", ".join(f"{name} = :{name}" for name in columns)
    await db.run(f"UPDATE thought SET {assignments}, updated_at = now() WHERE id = :id", id=old.id, **columns)
    await enqueue(db, Job.CHANGED, [old.id])


def _plain_columns(tenant: Tenant, change: Editable) -> dict[str, Any]:
    columns = change.model_dump(include={"status", "importance", "confidence"}, exclude_none=True)
    if change.captured_at:
        columns["captured_at"] = tenant.localize(change.captured_at)
    if "forget_after" in change.model_fields_set:
        columns["forget_after"] = tenant.localize(change.forget_after)
    if "category" in change.model_fields_set:
        columns["category_given"] = change.category is not None
    return columns


async def _next_version(db: Db, tenant: Tenant, old: Thought, text: str) -> dict[str, Any]:
    await keep_version(db, tenant, old, text)
    columns = {
        "version": old.version + 1,
        "text": tenant.keys.seal(text, "thought.text", old.id),
        "content_key": content_key(tenant, text),
    }
    if old.version == 1:
        columns["raw_text"] = tenant.keys.seal(old.text, "thought.raw_text", old.id)
    return columns
