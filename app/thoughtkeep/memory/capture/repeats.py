"""The two ways in which a capture turns out to have been made already."""

from collections.abc import Sequence
from uuid import UUID

from thoughtkeep.core.errors import Conflict, Gone, Problem
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.capture.prepare import Prepared
from thoughtkeep.memory.thoughts.read import load_thoughts
from thoughtkeep.memory.thoughts.schemas import Thought
from thoughtkeep.memory.thoughts.use import add_worth, count_repeat

CONFIDENCE_GAIN = 0.05


async def find_retries(db: Db, tenant: Tenant, prepared: Sequence[Prepared]) -> dict[UUID, Thought | Problem]:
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
        each.id: _retried(each, thoughts.get(used[each.row["client_key"]]))
        for each in keyed
        if each.row["client_key"] in used
    }


def client_id_taken() -> Conflict:
    return Conflict(
        "That client_id was used for a different text. Give each thought its own.", code="client_id_conflict"
    )


async def find_same_text(db: Db, space_id: UUID, prepared: Prepared) -> UUID | None:
    """A live thought of the space that says exactly this."""
    key = prepared.row["content_key"]
    # Two agents that store one text at once must not both find nothing.
    await db.run("SELECT pg_advisory_xact_lock(:lock)", lock=int.from_bytes(key[:8], "big", signed=True))
    found: UUID | None = await db.value(
        "SELECT id FROM live_thought WHERE space_id = :space_id AND content_key = :key ORDER BY seq LIMIT 1",
        space_id=space_id,
        key=key,
    )
    return found


async def strengthen(db: Db, thought_id: UUID) -> None:
    """Hearing a thing again makes it surer, and counts as a use."""
    if await add_worth(db, thought_id, confidence=CONFIDENCE_GAIN):
        await count_repeat(db, thought_id)


def _retried(prepared: Prepared, first: Thought | None) -> Thought | Problem:
    if first is None:
        return Gone("The thought with that client_id was purged. Use a new client_id.", code="purged")
    return first if first.raw_text == prepared.draft.text else client_id_taken()
