"""Feedback on a recalled thought: an echo says that it was of use, a fizzle that it was not."""

from uuid import UUID

from thoughtkeep.core.errors import NotFound
from thoughtkeep.core.fields import Input, Output
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.memory.recall.tuning import learn
from thoughtkeep.memory.thoughts.use import add_worth, count_vote

# What each adds to importance and to confidence.
ECHO = (0.05, 0.10)
FIZZLE = (-0.10, -0.15)


class Feedback(Input):
    used: bool
    """It helped."""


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
        worth = await add_worth(db, thought_id, importance, confidence)
        if worth is None:
            raise NotFound("No thought has that id. Use an id that recall gave.", code="thought_not_found")
        counts = await count_vote(db, thought_id, used=used)
        contrast = await db.value(
            "DELETE FROM recall_trace WHERE thought_id = :id RETURNING contrast", id=thought_id
        )
        if contrast and tenant.grant.space_ids is None:  # The weights are the whole account's.
            await learn(db, contrast, used=used)
    return Standing(id=thought_id, **worth._asdict(), **counts._asdict())
