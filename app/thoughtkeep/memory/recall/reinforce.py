"""Recording that thoughts were recalled, after the reply has gone."""

import asyncio
import json
import logging
from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np

from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.ontology.decay import salience_after_hit
from thoughtkeep.memory.recall.pool import Candidate
from thoughtkeep.memory.recall.ranking import Ranking
from thoughtkeep.memory.recall.weights import NUDGE_BOUNDS
from thoughtkeep.memory.thoughts.use import count_hits

log = logging.getLogger(__name__)

# The event loop holds a task only weakly.
_writing: set[asyncio.Task[None]] = set()


def contrasts(ranking: Ranking, places: Sequence[int]) -> list[dict[str, float]]:
    """How each result differs from the one expected to be of use, in the signals that feedback can reweigh.

    The expectation weighs results by their odds, so feedback that agrees with the ranking teaches nothing.
    """
    relevance = ranking.relevance[list(places)]
    odds = np.exp(relevance - relevance.max())
    shown = {name: ranking.signals[name][list(places)] for name in NUDGE_BOUNDS}
    columns = [(values - np.average(values, weights=odds)).round(3).tolist() for values in shown.values()]
    return [dict(zip(shown, row, strict=True)) for row in zip(*columns, strict=True)]


def reinforce(tenant: Tenant, pool: Sequence[Candidate], ranking: Ranking, places: Sequence[int]) -> None:
    """Raise the access count and salience of the candidates at `places`, without waiting."""
    if places:
        task = asyncio.create_task(_record(tenant, pool, ranking, places))
        _writing.add(task)
        task.add_done_callback(_written)


async def reinforced() -> None:
    """Wait until the hits so far are recorded."""
    await asyncio.gather(*_writing, return_exceptions=True)


async def _record(tenant: Tenant, pool: Sequence[Candidate], ranking: Ranking, places: Sequence[int]) -> None:
    hits, now = [pool[place] for place in places], datetime.now(UTC)
    saliences = {
        hit.id: salience_after_hit(
            hit.salience, captured_at=hit.captured_at, last_used_at=hit.last_used_at, now=now
        )
        for hit in hits
    }
    traces = {hit.id: json.dumps(each) for hit, each in zip(hits, contrasts(ranking, places), strict=True)}
    async with tenant.transaction() as db:
        counted = await count_hits(db, saliences)
        await db.run(
            """
            INSERT INTO recall_trace (thought_id, contrast)
            SELECT id, contrast::jsonb FROM unnest(:ids::uuid[], :contrasts::text[]) hit (id, contrast)
            ON CONFLICT (user_id, thought_id) DO UPDATE SET contrast = excluded.contrast
            """,
            ids=counted,
            contrasts=[traces[each] for each in counted],
        )


def _written(task: asyncio.Task[None]) -> None:
    _writing.discard(task)
    if not task.cancelled() and (error := task.exception()):
        log.warning("Recording a recall's hits failed: %s", type(error).__name__)
