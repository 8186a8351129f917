"""Put a task in a project, move it there, and take it out."""

from uuid import UUID

from pydantic import Field

from thoughtkeep.core.errors import Invalid, NotFound
from thoughtkeep.core.fields import Input
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.projects.change import changing, write_order
from thoughtkeep.features.projects.read import get_project, load_project
from thoughtkeep.features.projects.schemas import Project
from thoughtkeep.memory.capture.write import capture
from thoughtkeep.memory.graph.agenda import TASK
from thoughtkeep.memory.spaces.spaces import exact_name
from thoughtkeep.memory.thoughts.read import no_such_thought
from thoughtkeep.memory.thoughts.schemas import Draft


class Place(Input):
    """Where a task goes. With neither field, it goes last."""

    after_thought_id: UUID | None = None
    """By default it goes last."""
    rank: int | None = Field(None, ge=1)
    """Or its place, from 1."""


class NewTask(Input):
    text: str


async def place_task(tenant: Tenant, project_id: UUID, thought_id: UUID, place: Place) -> Project:
    """Give a thought its place among a project's tasks. It joins the project, and leaves any other."""
    async with changing(tenant, project_id) as (db, project):
        await check_thought(db, project, thought_id)
        order = [task.id for task in project.tasks if task.id != thought_id]
        if place.rank:
            order.insert(min(place.rank - 1, len(order)), thought_id)
        elif place.after_thought_id is None:
            order.append(thought_id)
        elif place.after_thought_id in order:
            order.insert(order.index(place.after_thought_id) + 1, thought_id)
        else:
            raise Invalid("after_thought_id: give another task of this project, or null to put it last.")
        await write_order(db, project, order)
        return await load_project(db, tenant, project.id)


async def add_task(tenant: Tenant, project_id: UUID, new: NewTask) -> Project:
    """Capture a task, and put it last in the project."""
    project = await get_project(tenant, project_id)
    space = await exact_name(tenant, project.space)
    captured = await capture(tenant, Draft(text=new.text, category=TASK, space=space))
    return await place_task(tenant, project_id, captured.thought.id, Place())


async def remove_task(tenant: Tenant, project_id: UUID, thought_id: UUID) -> None:
    """Send a task back to the inbox, where it stays even if it names the project."""
    async with changing(tenant, project_id) as (db, project):
        order = [task.id for task in project.tasks]
        if thought_id not in order:
            raise NotFound("That thought is no task of this project.", code="task_not_found")
        await write_order(db, project, order)
        await db.run(
            "UPDATE project_task SET project_id = NULL, due = NULL WHERE thought_id = :id", id=thought_id
        )


async def check_thought(db: Db, project: Project, thought_id: UUID) -> None:
    """Refuse a thought that the project cannot hold, and keep one that it can from being purged meanwhile."""
    thought = await db.first(
        "SELECT space_id, status FROM thought WHERE id = :id AND trashed_at IS NULL FOR KEY SHARE",
        id=thought_id,
    )
    if thought is None:
        raise no_such_thought()
    if thought.space_id != project.space_id:
        raise Invalid("That thought is in another space than the project.", code="different_spaces")
    if thought.status == "archived":
        raise Invalid("That thought is archived. Reopen it first.", code="thought_archived")
