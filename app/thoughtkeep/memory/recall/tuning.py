"""A user's own weights: the fitted ones, nudged by their feedback within fixed bounds."""

from collections.abc import Mapping

from thoughtkeep.core.fields import Output
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.memory.recall.fusion import blend
from thoughtkeep.memory.recall.weights import NUDGE_BOUNDS, Style, notes_style

# The share of its bound by which one piece of feedback can move a weight.
LEARNING_RATE = 0.1


class Tuning(Output):
    notes: dict[str, float]
    """This account's weight of each signal, among thoughts that stand alone."""
    threads: dict[str, float]
    """The same, among the thoughts of a thread."""
    dialogue: dict[str, float]
    """The same, among turns between speakers."""
    nudges: dict[str, float]
    """How much of them is due to feedback."""
    lessons: int
    """How many echoes and fizzles have moved them."""


def nudged(nudges: Mapping[str, float], contrast: Mapping[str, float], *, used: bool) -> dict[str, float]:
    """Lean towards the signals that set a used result apart, and away from those of an unused one."""
    moved = {}
    for name, bound in NUDGE_BOUNDS.items():
        # A contrast times its bound is in units of relevance, whatever the signal's own scale.
        push = _within(contrast.get(name, 0) * bound, 1) * (1 if used else -1)
        moved[name] = _within(nudges.get(name, 0) + LEARNING_RATE * bound * push, bound)
    return moved


async def learn(db: Db, contrast: Mapping[str, float], *, used: bool) -> None:
    """Take one lesson from a recalled thought that was, or was not, of use."""
    nudges = await db.value(
        "INSERT INTO recall_tuning AS t (lessons) VALUES (1)"
        " ON CONFLICT (user_id) DO UPDATE SET lessons = t.lessons + 1 RETURNING nudges"
    )
    await db.run("UPDATE recall_tuning SET nudges = :nudges", nudges=nudged(nudges, contrast, used=used))


async def get_tuning(tenant: Tenant) -> Tuning:
    async with tenant.transaction() as db:
        row = await db.first("SELECT nudges, lessons FROM recall_tuning")
    nudges, lessons = (row.nudges, row.lessons) if row else ({}, 0)
    styles: tuple[Style, ...] = notes_style(tenant.language), "threads", "dialogue"
    notes, threads, dialogue = (blend({style: 1}, nudges) for style in styles)
    return Tuning(notes=notes, threads=threads, dialogue=dialogue, nudges=nudges, lessons=lessons)


async def reset_tuning(tenant: Tenant) -> None:
    """Go back to the fitted weights. What feedback did to single thoughts stays."""
    tenant.require(Scope.WRITE)
    async with tenant.transaction() as db:
        await db.run("DELETE FROM recall_tuning")


def _within(value: float, bound: float) -> float:
    return max(-bound, min(bound, value))
