"""What is coming up: the events of open thoughts, and the dates of active projects."""

from collections.abc import Sequence
from datetime import UTC, datetime
from uuid import UUID

from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.language.dates import find_dates, without_dates
from thoughtkeep.language.words import analyse
from thoughtkeep.memory.graph.entities import load_entities
from thoughtkeep.memory.graph.events import Occasion, times_of
from thoughtkeep.memory.thoughts.labels import label_key

TASK = "task"
LABEL_LENGTH = 200
MOST_MOVES = 8
# Far more than one person keeps up. Only an account that has more loses its oldest.
MOST_ROUTINES, MOST_YEARLY = 300, 200

_ON_ITS_DATE_EACH_YEAR = """
    repeat @> '{"unit": "year"}' AND repeat #> '{weekdays, 0}' IS NULL
    AND precision IN ('exact', 'day') AND ends_at - starts_at < interval '26 hours'
"""
_RECURS = "repeat IS NOT NULL AND space_id = coalesce(:space_id, space_id)"
# The days on either side cover an event's own length, a leap day and summer time.
# The bounds are worked out apart: under row-level security, no index is used for a sum over a column.
ROUTINES = f"""
    (SELECT id FROM (
        SELECT :since::timestamptz - make_interval(years, days => 3) AS since,
            :until::timestamptz - make_interval(years, days => -2) AS until
        FROM generate_series(0, (
            SELECT (date_part('year', :until::timestamptz) - date_part('year', min(starts_at)))::int + 1
            FROM event WHERE repeat IS NOT NULL)) years OFFSET 0
    ) earlier, LATERAL (
        SELECT id FROM event
        WHERE {_RECURS} AND starts_at > since AND starts_at < until AND {_ON_ITS_DATE_EACH_YEAR} OFFSET 0
    ) yearly LIMIT {MOST_YEARLY})
    UNION ALL
    (SELECT id FROM event WHERE {_RECURS} AND starts_at <= :until AND NOT ({_ON_ITS_DATE_EACH_YEAR})
            AND coalesce((repeat ->> 'until')::date + 3 > :since::timestamptz, true)
            AND EXISTS (SELECT FROM live_thought WHERE id = event.thought_id OFFSET 0)
        ORDER BY starts_at DESC LIMIT {MOST_ROUTINES})
"""
"""SQL for the events that may recur from `:since` to `:until`, in `:space_id` unless that is null.

Each one's next time has to be worked out, so their number is bounded. Those that have ended do not count.
"""

OPEN_TASKS = """
    SELECT t.id, captured_at, seq, (SELECT due FROM project_task WHERE thought_id = t.id) AS due FROM (
        SELECT id, captured_at, seq FROM live_thought
        WHERE category_key = :task AND status = 'open' AND form <> 'note' AND origin <> 'pack'
        UNION SELECT own.* FROM project_task, LATERAL (
            SELECT id, captured_at, seq FROM live_thought
            WHERE id = thought_id AND status = 'open' OFFSET 0) own
    ) t WHERE NOT EXISTS (SELECT FROM closing WHERE earlier_id = t.id OFFSET 0)
"""
"""SQL for the tasks that nothing has closed, each with the date that a plan gave it."""

TASK_DATE = """
    SELECT coalesce(next.starts_at, e.starts_at) AS starts_at, coalesce(next.ends_at, e.ends_at) AS ends_at,
           all_day, timezone
    FROM planned_event e LEFT JOIN next_time(e.starts_at, e.ends_at, timezone, repeat, :as_of) next ON true
    WHERE thought_id = task.id ORDER BY kind <> 'deadline', 1 LIMIT 1
"""
"""SQL for `task`'s deadline, or else its first date that lay ahead. A routine is due next after `:as_of`."""

_SOON = f"""
SELECT *, false AS half_chosen FROM agenda(:since, :zone)
WHERE (source <> 'event' OR id = ANY(ARRAY(
        SELECT id FROM event WHERE ends_at > :since AND repeat IS NULL UNION ALL {ROUTINES})))
    AND space_id = :space_id AND starts_at <= :until
ORDER BY starts_at, id LIMIT :limit
"""

# For each thought that moves a plan, an event of the thought that first made that plan.
_FIRST_PLANS = f"""
WITH RECURSIVE moved (thought_id, earlier_id, moves) AS (
    SELECT id, id, 0 FROM unnest(:ids::uuid[]) id
    UNION
    SELECT thought_id, s.earlier_id, moves + 1 FROM moved, LATERAL (
        SELECT earlier_id FROM live_succession
        WHERE later_id = moved.earlier_id AND kind = 'outdates' AND holds ORDER BY chance DESC LIMIT 1) s
    WHERE moves < {MOST_MOVES})
SELECT DISTINCT ON (thought_id) thought_id, first.* FROM moved, LATERAL (
    SELECT id, label, starts_at FROM planned_event WHERE thought_id = moved.earlier_id
    ORDER BY starts_at LIMIT 1) first
WHERE moves > 0 ORDER BY thought_id, moves DESC
"""


class Entry(Occasion):
    """Something to do or attend, at its next time. It belongs to a thought, a project, or both."""

    thought_id: UUID | None
    project_id: UUID | None


def task_key(tenant: Tenant) -> int | None:
    """What `thought.category_key` holds for a task."""
    return label_key(tenant, "category", TASK)


async def load_agenda(
    db: Db,
    tenant: Tenant,
    since: datetime,
    limit: int,
    *,
    after: tuple[datetime, UUID] | None = None,
    nearest: bool = False,
) -> list[Entry]:
    """The entries that end after `since`: the earliest first, or those `nearest` to the present."""
    start, last_id = after or (datetime.min.replace(tzinfo=UTC), UUID(int=0))
    rows = await db.all(
        f"""
        SELECT *, false AS half_chosen FROM agenda(:since, :zone)
        WHERE (starts_at, id) > (:start, :id)
        ORDER BY {"abs(extract(epoch FROM starts_at - now()))" if nearest else "starts_at"}, id LIMIT :limit
        """,
        since=since,
        zone=tenant.timezone.key,
        start=start,
        id=last_id,
        limit=limit,
    )
    return await _entries(db, tenant, rows)


async def load_soon(
    db: Db, tenant: Tenant, space_id: UUID, since: datetime, until: datetime, limit: int
) -> list[Entry]:
    """One space's first entries between two times."""
    rows = await db.all(
        _SOON, zone=tenant.timezone.key, limit=limit, since=since, until=until, space_id=space_id
    )
    return await _entries(db, tenant, rows)


async def _entries(db: Db, tenant: Tenant, rows: Sequence[Row]) -> list[Entry]:
    return [
        Entry(**times_of(row), thought_id=row.thought_id, project_id=row.project_id, label=label)
        for row, label in zip(rows, await labels_of(db, tenant, rows), strict=True)
    ]


async def labels_of(db: Db, tenant: Tenant, rows: Sequence[Row]) -> list[str]:
    """The label of each row of `agenda`."""
    projects = await load_entities(db, tenant, [row.project_id for row in rows if row.project_id])
    names = {project.id: project.label for project in projects.values()}
    labels = [(row.thought_id, _label(tenant, row, names.get(row.project_id, ""))) for row in rows]
    return await with_subjects(db, tenant, labels)


async def with_subjects(db: Db, tenant: Tenant, texts: Sequence[tuple[UUID | None, str]]) -> list[str]:
    """Thoughts' words. "Moved it to the 9th" does not say what it moves, and gets that put before it."""
    ids = list({thought_id for thought_id, _ in texts if thought_id})
    plans = {row.thought_id: row for row in await db.all(_FIRST_PLANS, ids=ids)} if ids else {}

    def named(text: str, plan: Row) -> str:
        label = tenant.keys.unseal(plan.label, "event.label", plan.id)
        subject = without_dates(label, find_dates(label, plan.starts_at, tenant.timezone, tenant.language))
        terms = set(analyse(subject, tenant.language))
        said = terms.intersection(analyse(text, tenant.language))
        return text if 2 * len(said) >= len(terms) else f"{subject}: {text}"

    return await tenant.runtime.in_background_if(
        bool(plans), lambda: [named(text, plans[id_]) if id_ in plans else text for id_, text in texts]
    )


def _label(tenant: Tenant, row: Row, project: str) -> str:
    if row.source == "project":
        return project
    column = {"event": "event.label", "milestone": "milestone.label", "task": "thought.text"}[row.source]
    own = tenant.keys.unseal(row.label, column, row.id)
    return f"{project}: {own}" if row.source == "milestone" else own[:LABEL_LENGTH]
