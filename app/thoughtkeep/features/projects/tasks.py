"""Reading tasks: those of projects, the inbox, and all open loops.

A task belongs where it was put, and otherwise to the project that it mentions. That is worked out on
reading, so it holds from the moment that enrichment commits, and follows edits and merges. So is whether a
later thought has closed it.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from pydantic import Field

from thoughtkeep.core.fields import Input, Page
from thoughtkeep.core.store.cursors import read_cursor, write_cursor
from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.projects.schemas import Closing, Task, today
from thoughtkeep.memory.graph.agenda import OPEN_TASKS, TASK_DATE, task_key
from thoughtkeep.memory.graph.entities import load_entities
from thoughtkeep.memory.ontology.decay import salience
from thoughtkeep.memory.thoughts.browse import page_size
from thoughtkeep.memory.thoughts.read import FIRST_SUCCESSOR

PROJECT = "project"
# A context chooses among so many open tasks, and looks through eight times as many to find them.
LATEST = 50

_PUT = "SELECT thought_id FROM project_task"
_ALL = f"SELECT id FROM thought WHERE category_key = :task AND form <> 'note' UNION {_PUT}"
_LATEST = f"""
    {_PUT} UNION (SELECT id FROM (
        SELECT id, status FROM live_thought WHERE category_key = :task AND form <> 'note'
        ORDER BY captured_at DESC LIMIT {8 * LATEST}) t
    WHERE status = 'open' AND NOT EXISTS (SELECT FROM closing WHERE earlier_id = t.id OFFSET 0)
    LIMIT {LATEST})
"""
_TASKS = f"""
SELECT * FROM (
    SELECT t.id, t.space_id, t.text, t.author, t.captured_at, t.seq, closed.*,
           CASE WHEN closed_by IS NULL THEN t.status ELSE 'completed' END AS status,
           greatest(t.updated_at, closed_at) AS updated_at,
           put.rank, put.due, used.salience, used.last_used_at,
           CASE WHEN put.thought_id IS NOT NULL THEN put.project_id ELSE (
               SELECT e.id FROM mention m,
                   LATERAL (SELECT * FROM entity WHERE id = m.entity_id OFFSET 0) e
                   LEFT JOIN project p USING (id)
               WHERE m.thought_id = t.id AND coalesce(p.status <> 'completed', e.type_key = :project_type)
               ORDER BY p.id IS NULL, e.created_at LIMIT 1
           ) END AS project_id
    FROM ({{among}}) chosen (id)
    CROSS JOIN LATERAL (SELECT * FROM live_thought WHERE id = chosen.id OFFSET 0) t
    LEFT JOIN LATERAL (SELECT * FROM project_task WHERE thought_id = t.id OFFSET 0) put ON true
    LEFT JOIN LATERAL (SELECT * FROM thought_use WHERE thought_id = t.id OFFSET 0) used ON true
    LEFT JOIN LATERAL (
        SELECT later_id AS closed_by, kind AS closed_as, since AS closed_at,
               (SELECT text FROM thought WHERE id = later_id) AS closed_text
        FROM closing WHERE earlier_id = t.id AND t.status = 'open' ORDER BY {FIRST_SUCCESSOR} LIMIT 1
    ) closed ON true
    WHERE t.status <> 'archived' AND t.space_id NOT IN (SELECT id FROM space WHERE kind = 'pack')
    OFFSET 0
) task
"""
_DATES = f"SELECT task.id, event.* FROM unnest(:ids::uuid[]) task (id), LATERAL ({TASK_DATE}) event"


class Paging(Input):
    limit: int | None = Field(None, ge=1)
    cursor: str | None = None


async def project_tasks(db: Db, tenant: Tenant, project_id: UUID | None = None) -> dict[UUID, list[Task]]:
    """The tasks of one project, or of all, in their order. Those never ranked come last, oldest first."""
    rows = await _find(
        db,
        tenant,
        "project_id = coalesce(:id, project_id) ORDER BY rank, captured_at, seq",
        _ALL,
        id=project_id,
    )
    by_project = defaultdict[UUID, list[Task]](list)
    for row, task in zip(rows, await _open(db, tenant, rows), strict=True):
        by_project[row.project_id].append(task)
        task.rank = len(by_project[row.project_id])
    return by_project


async def unfiled_tasks(db: Db, tenant: Tenant, space_id: UUID) -> list[Task]:
    """Every open task of one space that is in no project, oldest first."""
    where = "status = 'open' AND project_id IS NULL AND space_id = :space ORDER BY captured_at, seq"
    return await _open(db, tenant, await _find(db, tenant, where, space=space_id))


async def inbox(tenant: Tenant, limit: int | None = None, cursor: str | None = None) -> Page[Task]:
    """Open tasks that are in no project, newest first."""
    async with tenant.transaction() as db:
        rows = await _find(
            db, tenant, "status = 'open' AND project_id IS NULL ORDER BY captured_at DESC, seq DESC"
        )
        return await _page(db, tenant, "inbox", rows, limit, cursor)


async def open_loops(tenant: Tenant, limit: int | None = None, cursor: str | None = None) -> Page[Task]:
    """Tasks that are not completed, the most salient first; among equals, by deadline and then the newest."""
    async with tenant.reading() as db:
        return await _page(db, tenant, "loops", await _by_salience(db, tenant, OPEN_TASKS), limit, cursor)


async def latest_loops(tenant: Tenant, limit: int) -> list[Task]:
    """The same, but only among the latest and those that were put in a project, however many there are."""
    async with tenant.reading() as db:
        return await _open(db, tenant, (await _by_salience(db, tenant, _LATEST))[:limit])


async def pressing_loops(tenant: Tenant, limit: int) -> list[Task]:
    """A few open tasks: those that are overdue or due today, and then the most salient."""
    now, day = datetime.now(UTC), today(tenant)
    async with tenant.transaction() as db:
        rows = await _find(db, tenant, "status = 'open' ORDER BY captured_at DESC, seq DESC")
        dues = await _deadlines(db, rows)
        rows = sorted(rows, key=lambda row: ((dues[row.id] or date.max) > day, -_salience(row, now)))
        return await _open(db, tenant, rows[:limit])


async def _by_salience(db: Db, tenant: Tenant, among: str) -> list[Row]:
    now = datetime.now(UTC)
    rows = await _find(db, tenant, "status = 'open' ORDER BY captured_at DESC, seq DESC", among)
    dues = await _deadlines(db, rows)
    return sorted(rows, key=lambda row: (-_salience(row, now), dues[row.id] or date.max))


async def _find(db: Db, tenant: Tenant, where: str, among: str = OPEN_TASKS, **values: Any) -> Sequence[Row]:
    keys = {"task": task_key(tenant), "project_type": project_type(tenant)}
    return await db.all(f"{_TASKS.format(among=among)} WHERE {where}", **keys, **values)


def project_type(tenant: Tenant) -> int:
    """What `entity.type_key` holds for a project."""
    return tenant.keys.blind("entity_type", PROJECT)


async def _page(
    db: Db, tenant: Tenant, listing: str, rows: Sequence[Row], limit: int | None, cursor: str | None
) -> Page[Task]:
    start = read_cursor(tenant.keys, listing, cursor) if cursor else 0
    end = start + page_size(tenant.settings, limit)
    next_cursor = write_cursor(tenant.keys, listing, end) if end < len(rows) else None
    return Page[Task](items=await _open(db, tenant, rows[start:end]), next_cursor=next_cursor)


async def _deadlines(db: Db, rows: Sequence[Row]) -> dict[UUID, date | None]:
    events = await db.all(_DATES, ids=[row.id for row in rows], as_of=datetime.now(UTC))
    return {row.id: row.due for row in rows} | {event.id: _last_day(event) for event in events}


async def _open(db: Db, tenant: Tenant, rows: Sequence[Row]) -> list[Task]:
    dues = await _deadlines(db, rows)
    projects = await load_entities(db, tenant, [row.project_id for row in rows if row.project_id])
    now, day = datetime.now(UTC), today(tenant)
    return [
        Task(
            id=row.id,
            space_id=row.space_id,
            text=tenant.keys.unseal(row.text, "thought.text", row.id),
            status=row.status,
            closed_by=_closing(tenant, row) if row.closed_by else None,
            author=row.author,
            due=(due := dues[row.id]),
            overdue=bool(row.status == "open" and due and due < day),
            salience=_salience(row, now),
            project_id=row.project_id,
            project=projects[row.project_id].label if row.project_id in projects else None,
            updated_at=tenant.localize(row.updated_at),
        )
        for row in rows
    ]


def _closing(tenant: Tenant, row: Row) -> Closing:
    text = tenant.keys.unseal(row.closed_text, "thought.text", row.closed_by)
    return Closing(
        id=row.closed_by, kind=row.closed_as, text=text, captured_at=tenant.localize(row.closed_at)
    )


def _last_day(event: Row) -> date:
    last: datetime = event.ends_at - timedelta(seconds=1) if event.all_day else event.starts_at
    return last.astimezone(ZoneInfo(event.timezone)).date()


def _salience(row: Row, now: datetime) -> float:
    times = {"captured_at": row.captured_at, "last_used_at": row.last_used_at, "now": now}
    return salience(row.salience, **times, open_task=row.status == "open")
