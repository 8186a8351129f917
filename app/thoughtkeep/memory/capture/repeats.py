"""The two ways in which a capture turns out to have been made already."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from thoughtkeep.core.errors import Conflict, Gone, Problem
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.memory.capture.prepare import PreparedDraft
from thoughtkeep.memory.spaces.spaces import DEFAULT_SPACE
from thoughtkeep.memory.thoughts.labels import content_key, open_labels
from thoughtkeep.memory.thoughts.read import load_thoughts
from thoughtkeep.memory.thoughts.schemas import Author, Thought
from thoughtkeep.memory.thoughts.use import add_worth, count_repeat

CONFIDENCE_GAIN = 0.05
MOST_COPIES = 100


async def find_retries(
    db: Db, tenant: Tenant, prepared: Sequence[PreparedDraft]
) -> dict[UUID, Thought | Problem]:
    """For each draft whose `client_id` has been used: the thought that it made, or why it cannot."""
    keyed = [each for each in prepared if each.row["client_key"]]
    if not keyed:
        return {}
    rows = await db.all(
        """
        SELECT client_key, NULL::uuid AS id FROM purged WHERE client_key = ANY(:keys)
        UNION ALL SELECT client_key, id FROM thought WHERE client_key = ANY(:keys)
        """,
        keys=[each.row["client_key"] for each in keyed],
    )
    used = {row.client_key: row.id for row in rows}
    thoughts = await load_thoughts(db, tenant, list(filter(None, used.values()))) if used else {}
    return {
        each.id: _retried(tenant, each, thoughts.get(used[each.row["client_key"]]))
        for each in keyed
        if each.row["client_key"] in used
    }


def client_id_taken() -> Conflict:
    return Conflict(
        "That client_id was used for a different text. Give each thought its own.", code="client_id_conflict"
    )


async def find_same_text(
    db: Db,
    tenant: Tenant,
    space_id: UUID,
    text: str,
    author: Author | None = None,
    at: datetime | None = None,
) -> UUID | None:
    """A live thought of the space that says exactly this. One that was outdated before `at` is news again.

    A key that cannot read repeats only its own words, or it could test guesses at what others wrote.
    """
    key = content_key(tenant, text)
    # Two agents that store one text at once must not both find nothing.
    await db.run("SELECT pg_advisory_xact_lock(:lock)", lock=int.from_bytes(key[:8], "big", signed=True))
    rows = await db.all(
        "SELECT id, version, labels FROM live_thought"
        " WHERE space_id = :space_id AND content_key = :key AND coalesce(author = :author, true)"
        " AND NOT EXISTS (SELECT FROM live_succession WHERE earlier_id = live_thought.id AND holds"
        " AND kind = 'outdates' AND since < :at OFFSET 0)"
        " ORDER BY seq LIMIT :most",
        space_id=space_id,
        key=key,
        author=author,
        at=at,
        most=MOST_COPIES,
    )
    if not tenant.grant.allows(Scope.READ):
        unedited = [row for row in rows if row.version == 1]
        rows = [
            row for row in unedited if open_labels(tenant, row.id, row.labels).written_by == tenant.grant.name
        ]
    return rows[0].id if rows else None


def told_of(tenant: Tenant, prepared: PreparedDraft, first: Thought) -> Thought:
    """The thought that a draft repeats. A key that cannot read gets its id, and otherwise what it sent."""
    if tenant.grant.allows(Scope.READ):
        return first
    text, now = prepared.draft.text, tenant.localize(datetime.now(UTC))
    default = DEFAULT_SPACE if tenant.grant.space_ids is None else first.space
    labels = open_labels(tenant, prepared.id, prepared.row["labels"])
    fields: dict[str, Any] = dict(prepared.row) | vars(labels)
    fields |= {name: tenant.localize(fields[name]) for name in ("captured_at", "forget_after")}
    fields |= {"id": first.id, "text": text, "raw_text": text, "created_at": now, "updated_at": now}
    fields |= {"version": 1, "enrichment": "pending", "origin": "direct"}
    fields |= {"superseded_by": None, "outdated_by": None}
    fields |= {"space": prepared.draft.space or default, "space_id": first.space_id, "trashed_at": None}
    return Thought.model_validate(fields)


async def strengthen(db: Db, thought_id: UUID) -> None:
    """Hearing a thing again makes it surer, and counts as a use."""
    if await add_worth(db, thought_id, confidence=CONFIDENCE_GAIN):
        await count_repeat(db, thought_id)


def _retried(tenant: Tenant, prepared: PreparedDraft, first: Thought | None) -> Thought | Problem:
    if first is None:
        return Gone("The thought with that client_id was purged. Use a new client_id.", code="purged")
    sent = prepared.draft
    same = first.raw_text == sent.text and (
        not sent.file or (first.file and first.file.sha256) == sent.file.sha256
    )
    return told_of(tenant, prepared, first) if same else client_id_taken()
