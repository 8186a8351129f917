"""Report what began to fade since the last night.

Salience and retention are computed wherever they are used (`ontology.decay`), so this writes nothing.
"""

from datetime import datetime

from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.ontology.decay import IDLE_GRACE, Curve, retention
from thoughtkeep.memory.ontology.kinds import load_ontology
from thoughtkeep.memory.sleep.night import Counts, Night, previous_night


async def load_curves(db: Db, tenant: Tenant) -> dict[int, Curve]:
    """The curve of each category that has one, by its `category_key`."""
    return {
        tenant.keys.blind("category", name): Curve(kind.half_life_days, kind.shape)
        for name, kind in (await load_ontology(db, tenant)).categories.items()
        if kind.half_life_days and kind.shape
    }


async def fade(night: Night) -> Counts:
    """Count the thoughts whose salience began to fall, and those that passed their half-life."""
    async with night.transaction() as db:
        curves = await load_curves(db, night.tenant)
        since = await previous_night(db)
        thoughts = await db.all(
            """
            SELECT category_key, confidence, captured_at,
                   category_key = :task AND status = 'open' AS open_task,
                   (SELECT last_used_at FROM thought_use WHERE thought_id = t.id)
            FROM live_thought t
            """,
            task=night.tenant.keys.blind("category", "task"),
        )

    def idle(row: Row, now: datetime | None) -> bool:
        return bool(now and not row.open_task and (row.last_used_at or row.captured_at) + IDLE_GRACE < now)

    def halved(row: Row, now: datetime | None) -> bool:
        curve = curves.get(row.category_key)
        left = retention(curve, captured_at=row.captured_at, confidence=row.confidence, now=now) if now else 1
        return left < 0.5

    return Counts(
        fell_idle=sum(idle(row, night.now) and not idle(row, since) for row in thoughts),
        passed_half_life=sum(halved(row, night.now) and not halved(row, since) for row in thoughts),
    )
