"""The time channel: what was captured in the time that a question names, and what tells of an event in it.

A question that looks ahead, or asks what there is to do, is answered first by what is pending.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.language.dates import asked_periods
from thoughtkeep.memory.graph.agenda import OPEN_TASKS, ROUTINES, TASK_DATE, task_key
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
# A task that is due later than this comes after those with no date.
DUE_SOON = timedelta(days=7)
# The signal `time` of what lies in the period, where what is pending has more.
NOT_PENDING = 0.5

# The graph knows only the first time of what recurs.
_MATCHING = f"""
SELECT thought_id FROM event WHERE thought_id = ANY(:ids) AND ends_at > :since AND starts_at < :until
    AND (precision IN ('exact', 'day') OR ends_at - starts_at <= :widest)
UNION ALL
SELECT thought_id FROM event e, next_time(e.starts_at, e.ends_at, timezone, repeat, :since) next
WHERE id = ANY(ARRAY({ROUTINES})) AND next.starts_at < :until
"""
# What is still to come in a period, and all its plans, with those that are over or have no day.
_PLANNED = """
SELECT thought_id, to_come FROM (
    SELECT thought_id, starts_at, true AS to_come FROM agenda(greatest(:since, :as_of::timestamptz), :zone)
    WHERE (source = 'task' OR source = 'event' AND thought_id = ANY(:ids))
        AND starts_at < :until AND precision IN ('exact', 'day')
    UNION ALL
    SELECT thought_id, starts_at, false FROM planned_event e
    WHERE thought_id = ANY(:ids) AND status = 'open'
        AND (repeat IS NOT NULL OR ends_at > :since AND starts_at < :until)
        AND NOT EXISTS (SELECT FROM closing WHERE earlier_id = e.thought_id OFFSET 0)
) plan ORDER BY starts_at, thought_id
"""
_TO_DO = f"""
SELECT task.id FROM ({OPEN_TASKS}) task LEFT JOIN LATERAL ({TASK_DATE}) dated ON true,
    LATERAL (SELECT coalesce(dated.starts_at, task.due::timestamp AT TIME ZONE 'UTC') AS due) its
ORDER BY captured_at > :as_of, CASE WHEN its.due < :soon THEN 0 WHEN its.due IS NULL THEN 1 ELSE 2 END,
    abs(date_part('epoch', its.due - :as_of)), captured_at DESC, seq DESC
"""


@dataclass(frozen=True, slots=True)
class Times:
    """The periods that a question names, and the thoughts with an event in one."""

    periods: list[tuple[datetime, datetime]]
    with_events: list[UUID]
    share: float
    """How much of the question its dates make up: 1 if it asks about nothing but a time."""
    pending: list[UUID] | None = None
    """If it looks ahead: the plans in its periods, and any open tasks that it asks for, the soonest first."""
    task_key: int | None = None
    """If it asks for tasks: their `category_key`."""


async def read_times(db: Db, tenant: Tenant, text: str, as_of: datetime) -> Times:
    """Resolve a question's dates in the user's zone, and ask the graph for the events in them."""
    asked = await tenant.runtime.in_background_if_long(
        text, asked_periods, text, as_of, tenant.timezone, tenant.language
    )
    periods = asked.periods[:MOST_PERIODS]
    with_events, plans = [], list[Row]()
    for start, end in periods:
        told = await thoughts_with_events(db, start, end)
        widest = max(WIDEST_FOR_ANY, 2 * (end - start))
        matching = await db.column(_MATCHING, ids=told, widest=widest, since=start, until=end, space_id=None)
        kept = set(matching)
        with_events += list(dict.fromkeys([*filter(kept.__contains__, told), *matching]))[:MOST_COMPARED]
        if asked.ahead:
            zone = tenant.timezone.key
            plans += await db.all(_PLANNED, ids=matching, since=start, until=end, as_of=as_of, zone=zone)
    if not (asked.ahead or asked.tasks):
        return Times(periods, with_events, asked.share)
    task = task_key(tenant) if asked.tasks else None
    pending = [each.thought_id for each in plans if each.to_come]
    if asked.tasks:
        pending += await db.column(_TO_DO, task=task, as_of=as_of, soon=as_of + DUE_SOON)
    pending += [each.thought_id for each in plans]
    return Times(periods, with_events, asked.share, list(dict.fromkeys(pending)), task)


def by_period(times: Times, scores: NDArray[np.float64], time: NDArray[np.float64]) -> NDArray[np.float64]:
    """For a question that names nothing but a time, all that lies in it is an answer, whatever its words.

    If it looks ahead, the signal `time` is itself the score of what is pending, and all else has less.
    """
    if times.share < 1 or not (times.periods or time.any()):
        return scores
    # With no period to miss, a note called "To do" may still be what was meant.
    outside = scores / 10 if times.periods else scores * NOT_PENDING
    scores = np.where(time > 0, time * (1 + scores) / 2, outside)
    return scores if times.pending is None else np.where(time > NOT_PENDING, time, scores)


async def search_times(
    db: Db, tenant: Tenant, times: Times, meaning: Meaning | None, scope: Scope, limit: int
) -> list[UUID]:
    """Up to `limit` thoughts of each kind, the closest in meaning first: in, after and about the periods.

    Of what is pending they are the soonest, unless the question has a subject.
    """
    if not (times.periods or times.pending):
        return []
    starts, ends = [start for start, _ in times.periods], [end for _, end in times.periods]
    pending = times.pending or []
    soonest, compared = (pending, []) if times.share == 1 else ([], pending[:MOST_COMPARED])
    in_scope = f"LATERAL (SELECT t.id FROM thought t WHERE t.id = told.id AND {scope.sql} OFFSET 0) t"
    best = f"LATERAL ({best_similarity('passage')}) best ORDER BY similarity DESC NULLS LAST LIMIT :limit"
    return await db.column(
        f"""
        SELECT captured.id FROM unnest(:starts::timestamptz[], :ends::timestamptz[]) period (since, until),
            LATERAL (SELECT t.id FROM (
                SELECT t.id FROM thought t
                WHERE t.captured_at >= since AND t.captured_at < until AND {scope.sql}
                ORDER BY t.captured_at DESC LIMIT {MOST_COMPARED}
            ) t, {best}) captured
        UNION ALL (SELECT t.id FROM unnest(:with_events::uuid[]) told (id), {in_scope}, {best})
        UNION ALL (
            SELECT t.id FROM unnest(:soonest::uuid[]) WITH ORDINALITY told (id, place), {in_scope}
            ORDER BY place LIMIT :limit
        )
        """,
        starts=starts + ends,
        ends=ends + [end + AFTERMATH for end in ends],
        with_events=list(dict.fromkeys(times.with_events + compared)),
        soonest=soonest,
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
