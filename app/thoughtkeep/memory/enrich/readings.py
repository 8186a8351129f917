"""The layer of words that enrichment lays over a thought: its one-liner, summary, hint and parts."""

from collections.abc import Sequence
from uuid import UUID

from pydantic import Field

from thoughtkeep.core.fields import Output
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant


class Part(Output):
    """One of several notes in a capture."""

    text: str
    category: str | None


class Reading(Output):
    """A thought in other words. Only an LLM writes a summary and a hint."""

    one_liner: str
    summary: str | None = None
    hint: str | None = None
    """When the thought will be relevant."""
    parts: list[Part] = Field(default_factory=list)


async def load_readings(db: Db, tenant: Tenant, thought_ids: Sequence[UUID]) -> dict[UUID, Reading]:
    """Return the readings of those thoughts whose present version has one."""
    rows = await db.all(
        """
        SELECT i.thought_id, i.reading FROM interpretation i
        JOIN thought t ON (t.id, t.version) = (i.thought_id, i.version) WHERE i.thought_id = ANY(:ids)
        """,
        ids=list(thought_ids),
    )
    return {
        row.thought_id: Reading.model_validate_json(
            tenant.keys.unseal_bytes(row.reading, "interpretation.reading", row.thought_id)
        )
        for row in rows
    }


async def replace_reading(db: Db, tenant: Tenant, thought_id: UUID, sealed: bytes, new: Reading) -> bool:
    """False if the stored reading is no longer `sealed`."""
    return (
        await db.run(
            "UPDATE interpretation SET reading = :new WHERE thought_id = :id AND reading = :old",
            id=thought_id,
            old=sealed,
            new=tenant.keys.seal_json(new, "interpretation.reading", thought_id),
        )
        > 0
    )
