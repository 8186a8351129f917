"""Projects with their tasks and milestones, in an export. One joins a project of the same name."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Literal
from uuid import UUID, uuid4

from thoughtkeep.core.errors import Conflict
from thoughtkeep.core.exports import Count, Line, Made, Part, Restoring, opened
from thoughtkeep.core.fields import Moment, Name, fold
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.projects.change import lock_projects
from thoughtkeep.features.projects.tasks import PROJECT
from thoughtkeep.memory.graph.curate import create_entity, find_bearer
from thoughtkeep.memory.spaces.exported import all_spaces
from thoughtkeep.memory.spaces.spaces import ensure_space
from thoughtkeep.memory.thoughts.schemas import Author

_PLACE_TASK = """
    INSERT INTO project_task (thought_id, space_id, project_id, rank, due)
    SELECT id, space_id, :project, :rank, :due FROM thought WHERE id = :id ON CONFLICT DO NOTHING
"""


class SavedTask(Line):
    thought_id: UUID
    rank: Count | None = None
    due: date | None = None


class SavedMilestone(Line):
    label: Name
    target_date: date | None = None
    linked_thought_id: UUID | None = None
    rank: Count
    completed: bool = False


class SavedProject(Line):
    space: Name
    label: Name
    author: Author = "user"
    status: Literal["active", "someday", "completed"] = "active"
    target_date: date | None = None
    moved_at: Moment
    tasks: list[SavedTask] = []
    milestones: list[SavedMilestone] = []


class SavedInbox(Line):
    id: UUID
    kept_in_inbox: bool = False


async def _read(db: Db, tenant: Tenant) -> list[SavedProject]:
    names = {space.id: space.name for space in await all_spaces(db, tenant)}
    lines = []
    for row in await db.all(
        "SELECT p.*, e.label FROM project p JOIN entity e USING (id) ORDER BY e.created_at"
    ):
        tasks = await db.all("SELECT * FROM project_task WHERE project_id = :id ORDER BY rank", id=row.id)
        milestones = await db.all("SELECT * FROM milestone WHERE project_id = :id ORDER BY rank", id=row.id)
        lines.append(
            SavedProject(
                **opened(tenant, row, "entity", "label"),
                space=names[row.space_id],
                tasks=[SavedTask(**task._asdict()) for task in tasks],
                milestones=[
                    SavedMilestone(**opened(tenant, each, "milestone", "label")) for each in milestones
                ],
            )
        )
    return lines


async def _restore(db: Db, tenant: Tenant, line: SavedProject, restoring: Restoring) -> None:
    await lock_projects(db)
    space = await ensure_space(db, tenant, line.space)
    bearer = await find_bearer(db, tenant, space.id, line.label)
    here = await db.first("SELECT * FROM project WHERE id = :id", id=bearer)
    project_id = here.id if here else await create_entity(db, tenant, space.id, line.label, PROJECT)
    restoring.hold("entity", project_id, made=not bearer)
    restoring.hold("project", project_id, made=not here)
    if not here:
        own = line.model_dump(include={"author", "status", "target_date", "moved_at"})
        await db.insert("project", id=project_id, space_id=space.id, **own)
    elif line.target_date and here.target_date in (None, line.target_date):
        await db.run(
            "UPDATE project SET target_date = :day WHERE id = :id", id=project_id, day=line.target_date
        )
        restoring.hold("project_date", project_id, made=not here.target_date)
    await _add_tasks(db, project_id, line.tasks, restoring)
    differing = await _add_milestones(db, tenant, space.id, project_id, line.milestones, restoring)
    if here and line.target_date and here.target_date not in (None, line.target_date):
        differing.insert(0, f"the project is due on {line.target_date}")
    if differing:
        raise Conflict(
            f"{line.label} was merged, and keeps the dates it has here. In the file, {', '.join(differing)}."
        )


async def _add_tasks(db: Db, project_id: UUID, tasks: Sequence[SavedTask], restoring: Restoring) -> None:
    ids = await restoring.ids(task.thought_id for task in tasks)
    last = await db.value(
        "SELECT coalesce(max(rank), 0) FROM project_task WHERE project_id = :id", id=project_id
    )
    for task in (task for task in tasks if task.thought_id in ids):
        rank = task.rank and min(last + task.rank, 2**31 - 1)
        placed = await db.run(
            _PLACE_TASK, id=ids[task.thought_id], project=project_id, rank=rank, due=task.due
        )
        restoring.hold("project_task", ids[task.thought_id], made=bool(placed))


async def _add_milestones(
    db: Db,
    tenant: Tenant,
    space_id: UUID,
    project_id: UUID,
    milestones: Sequence[SavedMilestone],
    restoring: Restoring,
) -> list[str]:
    """Add those that the project lacks. Gives what the file says of the others, where that differs."""
    ids = await restoring.ids(each.linked_thought_id for each in milestones)
    rows = await db.all("SELECT * FROM milestone WHERE project_id = :id", id=project_id)
    here = {fold(opened(tenant, row, "milestone", "label")["label"]): row for row in rows}
    last, differing = max((row.rank for row in rows), default=0), []
    for each in milestones:
        if row := here.get(fold(each.label)):
            restoring.hold("milestone", row.id, made=False)
            if each.target_date not in (None, row.target_date):
                differing.append(f"{each.label} is due on {each.target_date}")
            continue
        milestone_id = uuid4()
        columns = vars(each) | {
            "label": tenant.keys.seal(each.label, "milestone.label", milestone_id),
            "linked_thought_id": ids.get(each.linked_thought_id),
            "rank": min(last + each.rank, 2**31 - 1),
        }
        await db.insert("milestone", id=milestone_id, space_id=space_id, project_id=project_id, **columns)
        restoring.hold("milestone", milestone_id, made=True)
    return differing


async def _take_back(db: Db, tenant: Tenant, made: Made, since: datetime) -> None:
    await lock_projects(db)
    unused = await db.column("SELECT id FROM project WHERE moved_at < :since", since=since)
    await db.run(
        "DELETE FROM project_task WHERE thought_id = ANY(:ids) AND project_id = ANY(:unused)",
        ids=made["project_task"],
        unused=unused,
    )
    await db.run(
        "DELETE FROM milestone WHERE id = ANY(:ids) AND project_id = ANY(:unused)",
        ids=made["milestone"],
        unused=unused,
    )
    await db.run(
        "UPDATE project SET target_date = NULL WHERE id = ANY(:ids) AND id = ANY(:unused)",
        ids=made["project_date"],
        unused=unused,
    )
    await db.run(
        """
        DELETE FROM project p WHERE id = ANY(:ids) AND id = ANY(:unused)
        AND NOT EXISTS (SELECT FROM project_task WHERE project_id = p.id)
        """,
        ids=made["project"],
        unused=unused,
    )


async def _read_inbox(db: Db, tenant: Tenant) -> list[SavedInbox]:
    ids = await db.column("SELECT thought_id FROM project_task WHERE project_id IS NULL")
    return [SavedInbox(id=each, kept_in_inbox=True) for each in ids]


async def _restore_inbox(db: Db, tenant: Tenant, line: SavedInbox, restoring: Restoring) -> None:
    if line.kept_in_inbox and (new := (await restoring.new_ties(line.id, [line.id]))[1]):
        await db.run(_PLACE_TASK, id=new[line.id], project=None, rank=None, due=None)


PARTS = [
    Part("relations", (), SavedInbox, _read_inbox, _restore_inbox, order=53, key="id"),
    Part(
        "projects",
        ("project", "project_task", "milestone"),
        SavedProject,
        _read,
        _restore,
        _take_back,
        order=80,
    ),
]
