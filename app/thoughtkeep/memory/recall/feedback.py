"""Feedback on a recalled thought: an echo says that it was of use, a fizzle that it was not."""

from uuid import UUID

from thoughtkeep.core.errors import NotFound
from thoughtkeep.core.fields import Input, Output
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.memory.recall.tuning import learn

# What each adds to importance and to confidence.
ECHO = (0.05, 0.10)
FIZZLE = (-0.10, -0.15)


class Feedback(Input):
    used: bool
    """True for an echo: the thought helped. False for a fizzle: it was wrong or beside the point."""


class Standing(Output):
    """What a thought is worth after feedback."""

    id: UUID
    importance: float
    confidence: float
    echoes: int
    fizzles: int


async def give_feedback(tenant: Tenant, thought_id: UUID, used: bool) -> Standing:
    """Adjust a thought's worth, and learn from how it was last recalled."""
    tenant.require(Scope.WRITE)
    importance, confidence = ECHO if used else FIZZLE
    async with tenant.transaction() as db:
        worth = await db.first(
            """
            UPDATE thought
            SET importance = round(least(1, greatest(0, importance + :importance))::numeric, 6),
                confidence = round(least(1, greatest(0, confidence + :confidence))::numeric, 6)
            WHERE id = :id AND trashed_at IS NULL RETURNING id, importance, confidence
            """,
            id=thought_id,
            importance=importance,
            confidence=confidence,
        )
        if worth is None:
            raise NotFound("No thought has that id. Use an id that recall gave.", code="thought_not_found")
        counts = await db.one(
            """
            INSERT INTO thought_use AS u (thought_id, echoes, fizzles) VALUES (:id, :echoes, :fizzles)
            ON CONFLICT (user_id, thought_id) DO UPDATE
            SET echoes = u.echoes + excluded.echoes, fizzles = u.fizzles + excluded.fizzles
            RETURNING echoes, fizzles
            """,
            id=thought_id,
            echoes=int(used),
            fizzles=int(not used),
        )
        contrast = await db.value(
            "DELETE FROM recall_trace WHERE thought_id = :id RETURNING contrast", id=thought_id
        )
        if contrast:
            await learn(db, contrast, used=used)
    return Standing(**worth._asdict(), **counts._asdict())
