"""Strip the reasoning that a model leaked into the fields of its reply."""

import re
from collections.abc import Iterator, Sequence
from uuid import UUID

from thoughtkeep.core.store.database import Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.enrich.readings import Reading, replace_reading
from thoughtkeep.memory.index.glosses import load_glosses, set_glosses
from thoughtkeep.memory.sleep.changes import changed
from thoughtkeep.memory.sleep.night import Counts, Night

_TRACE_START = re.compile(r"<think(?:ing)?>|<\|channel\|?>")
_TRACE_END = re.compile(r"</think(?:ing)?>|<channel\|>|final<\|message\|>")


def without_reasoning(text: str) -> str:
    """What follows the last trace that ends, up to any that is left open."""
    return _TRACE_START.split(_TRACE_END.split(text)[-1])[0].strip()


async def scrub(night: Night) -> Counts:
    """Summaries and insights are stripped as they are written, so this is about enrichment's readings."""
    tenant = night.tenant
    async with night.transaction() as db:
        rows = await db.all(
            "SELECT thought_id, version, reading FROM interpretation i"
            " WHERE thought_id = ANY(:ids) AND source = 'llm'"
            " AND EXISTS (SELECT FROM thought WHERE id = i.thought_id OFFSET 0)",
            ids=await changed(db),
        )
    leaks = await tenant.runtime.in_background(lambda: list(_leaks(tenant, rows)))
    if not leaks:
        return Counts(readings=0)
    scrubbed = 0
    async with night.transaction() as db:
        glosses = await load_glosses(db, tenant, [row.thought_id for row, _ in leaks])
        for row, reading in leaks:
            thought_id: UUID = row.thought_id
            if await replace_reading(db, tenant, thought_id, row.reading, reading):
                clean = filter(None, map(without_reasoning, glosses.get(thought_id, ())))
                await set_glosses(db, tenant, thought_id, row.version, list(clean))
                scrubbed += 1
    return Counts(readings=scrubbed)


def _leaks(tenant: Tenant, rows: Sequence[Row]) -> Iterator[tuple[Row, Reading]]:
    for row in rows:
        stored = tenant.keys.unseal(row.reading, "interpretation.reading", row.thought_id)
        if not (_TRACE_START.search(stored) or _TRACE_END.search(stored)):
            continue
        reading = Reading.model_validate_json(stored)
        clean = Reading(
            one_liner=without_reasoning(reading.one_liner),
            summary=without_reasoning(reading.summary or "") or None,
            hint=without_reasoning(reading.hint or "") or None,
            parts=reading.parts,
        )
        if clean != reading:
            yield row, clean
