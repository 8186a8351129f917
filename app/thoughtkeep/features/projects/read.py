"""Reading projects, with their next action and whether they have stalled."""

from collections import defaultdict
from datetime import UTC, datetime, timedelta
from typing import get_args
from uuid import UUID

from thoughtkeep.core.errors import NotFound
from thoughtkeep.core.fields import AnyCase, Input, fold
from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.projects.schemas import Milestone, Project, ProjectStatus, Task, today
from thoughtkeep.features.projects.tasks import project_tasks, project_type
from thoughtkeep.memory.graph.agenda import task_key
from thoughtkeep.memory.graph.entities import Entity, load_entities
from thoughtkeep.memory.thoughts.schemas import Author

STALLS_AFTER = timedelta(days=14)

# An entity that enrichment took for a project has no row of its own until somebody changes it.
_PROJECTS = """
SELECT e.id, e.space_id, (SELECT name FROM space WHERE id = e.space_id) AS space_name, p.author,
       p.target_date, coalesce(p.status, 'active') AS status, coalesce(p.moved_at, e.created_at) AS moved_at
FROM entity e LEFT JOIN project p USING (id)
WHERE (e.id = ANY(:ids) OR :every AND p.id IS NOT NULL) AND (p.id IS NOT NULL OR e.type_key = :project_type)
"""
_ACTIVE = """
SELECT id FROM project WHERE status = 'active'
UNION SELECT id FROM entity e WHERE type_key = :project_type
    AND NOT EXISTS (SELECT FROM project WHERE id = e.id OFFSET 0)
    AND EXISTS (
        SELECT FROM mention m, LATERAL (SELECT * FROM live_thought WHERE id = m.thought_id OFFSET 0) t
        WHERE entity_id = e.id AND category_key = :task AND form <> 'note' AND status <> 'archived'
            AND origin <> 'pack' OFFSET 0)
"""
_MILESTONES = """
SELECT id, project_id, label, target_date, linked_thought_id, completed OR EXISTS (
    SELECT FROM thought WHERE id = m.linked_thought_id AND status = 'completed' OFFSET 0
) OR EXISTS (
    SELECT FROM closing WHERE earlier_id = m.linked_thought_id AND kind = 'finishes' OFFSET 0
) AS completed
FROM milestone m WHERE project_id = ANY(:ids) ORDER BY rank, id
"""


class ProjectFilter(Input):
    status: AnyCase[ProjectStatus] | None = None
    author: AnyCase[Author] | None = None


def no_such_project() -> NotFound:
    """The error for an id that is no project of the caller's."""
    return NotFound(
        "You have no project with that id. List your projects to find it.", code="project_not_found"
    )


async def list_projects(tenant: Tenant, wanted: ProjectFilter | None = None) -> list[Project]:
    """The projects that were made or that a task names: active ones first, then by name."""
    wanted = wanted or ProjectFilter()
    async with tenant.transaction() as db:
        projects = await load_projects(db, tenant)
    return [
        project
        for project in projects
        if wanted.status in (None, project.status) and wanted.author in (None, project.author)
    ]


async def active_projects(tenant: Tenant) -> list[Entity]:
    """Where a task can be put, by name. Unlike `list_projects`, this does not read all tasks."""
    async with tenant.reading() as db:
        ids = await db.column(_ACTIVE, project_type=project_type(tenant), task=task_key(tenant))
        entities = await load_entities(db, tenant, ids)
    return sorted(entities.values(), key=lambda each: fold(each.label))


async def get_project(tenant: Tenant, project_id: UUID) -> Project:
    """One project, with its tasks and milestones."""
    async with tenant.transaction() as db:
        return await load_project(db, tenant, project_id)


async def load_project(db: Db, tenant: Tenant, project_id: UUID) -> Project:
    """One project, within the caller's transaction."""
    for project in await load_projects(db, tenant, project_id):
        return project
    raise no_such_project()


async def load_projects(db: Db, tenant: Tenant, only: UUID | None = None) -> list[Project]:
    """Every project, or only one, within the caller's transaction."""
    tasks = await project_tasks(db, tenant, only)
    ids = [only] if only else list(tasks)
    rows = await db.all(_PROJECTS, ids=ids, every=only is None, project_type=project_type(tenant))
    entities = await load_entities(db, tenant, [row.id for row in rows])
    milestones = await _load_milestones(db, tenant, list(entities))
    projects = [
        _project(tenant, row, entities[row.id].label, tasks[row.id], milestones[row.id])
        for row in rows
        if row.id in entities
    ]
    statuses = get_args(ProjectStatus)
    return sorted(projects, key=lambda each: (statuses.index(each.status), fold(each.label), each.space))


async def _load_milestones(db: Db, tenant: Tenant, ids: list[UUID]) -> dict[UUID, list[Milestone]]:
    by_project = defaultdict[UUID, list[Milestone]](list)
    for row in await db.all(_MILESTONES, ids=ids):
        milestone = Milestone(
            id=row.id,
            label=tenant.keys.unseal(row.label, "milestone.label", row.id),
            target_date=row.target_date,
            linked_thought_id=row.linked_thought_id,
            rank=len(by_project[row.project_id]) + 1,
            completed=row.completed,
            overdue=bool(not row.completed and row.target_date and row.target_date < today(tenant)),
        )
        by_project[row.project_id].append(milestone)
    return by_project


def _project(tenant: Tenant, row: Row, label: str, tasks: list[Task], milestones: list[Milestone]) -> Project:
    waiting = [task for task in tasks if task.status == "open"]
    moved_at = max([tenant.localize(row.moved_at), *(task.updated_at for task in tasks)])
    overdue = row.status != "completed" and (
        any(task.overdue for task in tasks)
        or any(milestone.overdue for milestone in milestones)
        or bool(row.target_date and row.target_date < today(tenant))
    )
    return Project(
        id=row.id,
        label=label,
        space=tenant.keys.unseal(row.space_name, "space.name", row.space_id),
        space_id=row.space_id,
        status=row.status,
        author=row.author or (tasks[0].author if tasks else "user"),
        target_date=row.target_date,
        overdue=overdue,
        stalled=row.status == "active" and (overdue or datetime.now(UTC) - moved_at > STALLS_AFTER),
        moved_at=moved_at,
        open_task_count=len(waiting),
        next_action=waiting[0] if waiting else None,
        tasks=tasks,
        milestones=milestones,
    )
