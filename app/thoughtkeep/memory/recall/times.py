"""The time channel: what was captured in the time that a question names, and what tells of an event in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.language.dates import asked_periods
from thoughtkeep.memory.graph.agenda import ROUTINES
from thoughtkeep.memory.graph.projection import thoughts_with_events
from thoughtkeep.memory.index.vectors import literal, model_key
from thoughtkeep.memory.recall.bounds import Scope
from thoughtkeep.memory.recall.meaning import Meaning, best_similarity

TemporalStatus = Literal["none", "active", "expired"]

# People write of a thing in the days after it.
AFTERMATH = timedelta(days=7)
# Of a long period, only so many thoughts are compared with the question.
MOST_COMPARED = 1_000
# Each costs a query of the graph.
MOST_PERIODS = 8
# "Next week" may answer a question about one of its days. "This year" says nothing of last weekend.
WIDEST_FOR_ANY = timedelta(days=8)

# The graph knows only the first time of what recurs.
_MATCHING = f"""
SELECT thought_id FROM event WHERE thought_id = ANY(:ids) AND ends_at > :since AND starts_at < :until
    AND (precision IN ('exact', 'day') OR ends_at - starts_at <= :widest)
UNION ALL
SELECT thought_id FROM event e, next_time(e.starts_at, e.ends_at, timezone, repeat, :since) next
WHERE id = ANY(ARRAY({ROUTINES})) AND next.starts_at < :until
"""


@dataclass(frozen=True, slots=True)
class Times:
    """The periods that a question names, and the thoughts with an event in one."""

    periods: list[tuple[datetime, datetime]]
    with_events: list[UUID]
    share: float
    """How much of the question its dates make up: 1 if it asks about nothing but a time."""


async def read_times(db: Db, tenant: Tenant, text: str, as_of: datetime) -> Times:
    """Resolve a question's dates in the user's zone, and ask the graph for the events in them."""
    periods, share = await tenant.runtime.in_background_if_long(
        text, asked_periods, text, as_of, tenant.timezone, tenant.language
    )
    periods = periods[:MOST_PERIODS]
    with_events = []
    for start, end in periods:
        told = await thoughts_with_events(db, start, end)
        widest = max(WIDEST_FOR_ANY, 2 * (end - start))
        matching = await db.column(_MATCHING, ids=told, widest=widest, since=start, until=end, space_id=None)
        kept = set(matching)
        with_events += list(dict.fromkeys([*filter(kept.__contains__, told), *matching]))[:MOST_COMPARED]
    return Times(periods, with_events, share)


def by_period(
    times: Times, scores: NDArray[np.float64], in_period: NDArray[np.float64]
) -> NDArray[np.float64]:
    """For a question that names nothing but a time, all that lies in it is an answer, whatever its words."""
    return np.where(in_period, (1 + scores) / 2, scores / 10) if times.share == 1 else scores


async def search_times(
    db: Db, tenant: Tenant, times: Times, meaning: Meaning | None, scope: Scope, limit: int
) -> list[UUID]:
    """Up to `limit` thoughts of each kind, the closest in meaning first: in, after and about the periods."""
    if not times.periods:
        return []
    starts, ends = (list(each) for each in zip(*times.periods, strict=True))
    best = f"LATERAL ({best_similarity('passage')}) best ORDER BY similarity DESC NULLS LAST LIMIT :limit"
    return await db.column(
        f"""
        SELECT captured.id FROM unnest(:starts::timestamptz[], :ends::timestamptz[]) period (since, until),
            LATERAL (SELECT t.id FROM (
                SELECT t.id FROM thought t
                WHERE t.captured_at >= since AND t.captured_at < until AND {scope.sql}
                ORDER BY t.captured_at DESC LIMIT {MOST_COMPARED}
            ) t, {best}) captured
        UNION ALL (
            SELECT t.id FROM unnest(:with_events::uuid[]) told (id),
                LATERAL (SELECT t.id FROM thought t WHERE t.id = told.id AND {scope.sql} OFFSET 0) t, {best}
        )
        """,
        starts=starts + ends,
        ends=ends + [end + AFTERMATH for end in ends],
        with_events=times.with_events,
        vector=literal(meaning.vector) if meaning else None,
        model=model_key(tenant),
        limit=limit,
        **scope.values,
    )


async def temporal_statuses(tenant: Tenant, thought_ids: Sequence[UUID]) -> dict[UUID, TemporalStatus]:
    """For each thought, whether it tells of no event, of one that is not over, or only of past ones."""
    async with tenant.transaction() as db:
        rows = await db.all(
            """
            SELECT asked.id, (
                SELECT CASE WHEN count(*) = 0 THEN 'none' WHEN count(next.ends_at) > 0 THEN 'active'
                    ELSE 'expired' END
                FROM event e LEFT JOIN next_time(e.starts_at, e.ends_at, timezone, repeat, now()) next ON true
                WHERE thought_id = asked.id
            ) AS status FROM unnest(:ids::uuid[]) asked (id)
            """,
            ids=list(thought_ids),
        )
    return {row.id: row.status for row in rows}
