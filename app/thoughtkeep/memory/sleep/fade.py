"""Report what began to fade since the last night.

Salience and retention are computed wherever they are used (`ontology.decay`), so this writes nothing.
"""

from datetime import UTC, datetime, timedelta

from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.ontology.decay import IDLE_GRACE, ORDINARY_CONFIDENCE, Curve
from thoughtkeep.memory.ontology.kinds import load_ontology
from thoughtkeep.memory.sleep.night import Counts, Night, previous_night

LONG_AGO = datetime(1000, 1, 1, tzinfo=UTC)

_FELL_IDLE = """
    SELECT count(*) FROM (
      SELECT id FROM thought t WHERE captured_at >= :since AND captured_at < :until
        AND NOT EXISTS (SELECT FROM thought_use WHERE thought_id = t.id OFFSET 0)
      UNION ALL SELECT thought_id FROM thought_use WHERE last_used_at >= :since AND last_used_at < :until
    ) idle WHERE EXISTS (
      SELECT FROM live_thought WHERE id = idle.id AND (category_key = :task AND status = 'open') IS NOT TRUE
      OFFSET 0)
"""
# Certainty lengthens a half-life, to double at most. The two kinds of thought lie in two ranges of the index.
_HALVED = f"""
    SELECT count(*) FROM unnest(:keys::bigint[], :half_lives::interval[]) curve (key, half_life), LATERAL (
      SELECT FROM live_thought WHERE category_key = key AND confidence <= {ORDINARY_CONFIDENCE}
        AND captured_at >= :since::timestamptz - half_life AND captured_at < :now::timestamptz - half_life
      UNION ALL
      SELECT FROM live_thought WHERE category_key = key AND confidence > {ORDINARY_CONFIDENCE}
        AND captured_at + half_life * (1 + (confidence - {ORDINARY_CONFIDENCE}) / (1 - {ORDINARY_CONFIDENCE}))
            <@ tstzrange(least(:since, :now), :now)
        AND captured_at >= :since - 2 * half_life AND captured_at < :now - half_life
      OFFSET 0) passed
"""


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
        since = await previous_night(db) or LONG_AGO
        fell_idle = await db.value(
            _FELL_IDLE,
            since=since - IDLE_GRACE,
            until=night.now - IDLE_GRACE,
            task=night.tenant.keys.blind("category", "task"),
        )
        halved = await db.value(
            _HALVED,
            since=since,
            now=night.now,
            keys=list(curves),
            half_lives=[timedelta(days=each.half_life_days) for each in curves.values()],
        )
    return Counts(fell_idle=fell_idle, passed_half_life=halved)
