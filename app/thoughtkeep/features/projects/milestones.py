"""Set and delete a project's milestones."""

from uuid import UUID, uuid4

from pydantic import Field

from thoughtkeep.core.errors import Conflict, Invalid, NotFound
from thoughtkeep.core.fields import Input, Moment, Name, fold
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.store.edits import rebase
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.projects.change import changing
from thoughtkeep.features.projects.order import check_thought
from thoughtkeep.features.projects.read import load_project
from thoughtkeep.features.projects.schemas import Milestone, Project, as_stored, day_of
from thoughtkeep.memory.capture.secrets import refuse_secrets

MOST_MILESTONES = 200


class MilestoneChange(Input):
    """Fields that are left out stay as they are. A new milestone needs a label."""

    label: Name | None = None
    target_date: Moment | None = None
    """Null clears it."""
    linked_thought_id: UUID | None = None
    """The task that completes it."""
    rank: int | None = Field(None, ge=1)
    """Its place, from 1."""
    completed: bool | None = None


class MilestoneEdit(MilestoneChange):
    base: MilestoneChange | None = None
    """What you read of the fields that you change. If another edit has changed one since, it is a 409."""


async def set_milestone(
    tenant: Tenant,
    project_id: UUID,
    milestone_id: UUID | None,
    change: MilestoneChange,
    base: MilestoneChange | None = None,
) -> Milestone:
    """Change a milestone. With no id, make one, or else complete or move the one with that label."""
    async with changing(tenant, project_id) as (db, project):
        if base and (present := next((each for each in project.milestones if each.id == milestone_id), None)):
            wanted = rebase(as_stored(tenant, change), as_stored(tenant, base), vars(present))
            change = MilestoneChange(**change.model_dump(include=set(wanted)))
        written = await write_milestone(db, tenant, project, milestone_id, change)
        project = await load_project(db, tenant, project.id)
    return next(each for each in project.milestones if each.id == written)


async def delete_milestone(tenant: Tenant, project_id: UUID, milestone_id: UUID) -> None:
    """Delete a milestone. A linked thought stays."""
    async with changing(tenant, project_id) as (db, project):
        _check_has(project, milestone_id)
        await db.run("DELETE FROM milestone WHERE id = :id", id=milestone_id)


async def write_milestone(
    db: Db, tenant: Tenant, project: Project, milestone_id: UUID | None, change: MilestoneChange
) -> UUID:
    """`set_milestone` within `changing`."""
    refuse_secrets(change.label or "")
    if change.linked_thought_id:
        await check_thought(db, project, change.linked_thought_id)
    namesake = next(
        (each for each in project.milestones if fold(each.label) == fold(change.label or "")), None
    )
    if milestone_id:
        _check_has(project, milestone_id)
        if namesake and namesake.id != milestone_id:
            raise _name_taken()
    elif namesake:
        if _would_overwrite(tenant, namesake, change):
            raise _name_taken()
        milestone_id, change = namesake.id, change.model_copy(update={"label": None})
    else:
        milestone_id = await _add(db, project, change.label)
    columns = change.model_dump(include={"target_date", "linked_thought_id"}, exclude_unset=True)
    columns |= change.model_dump(include={"completed"}, exclude_none=True)
    if change.target_date:
        columns["target_date"] = day_of(tenant, change.target_date)
    if change.label:
        columns["label"] = tenant.keys.seal(change.label, "milestone.label", milestone_id)
    if columns:
        assignments = ", ".join(f"{name} = :{name}" for name in columns)
        await db.run(f"UPDATE milestone SET {assignments} WHERE id = :id", id=milestone_id, **columns)
    if change.rank:
        order = [each.id for each in project.milestones if each.id != milestone_id]
        order.insert(min(change.rank - 1, len(order)), milestone_id)
        await db.run(
            "UPDATE milestone SET rank = array_position(:ids::uuid[], id) WHERE id = ANY(:ids)", ids=order
        )
    return milestone_id


def _check_has(project: Project, milestone_id: UUID) -> None:
    if all(each.id != milestone_id for each in project.milestones):
        raise NotFound("This project has no milestone with that id.", code="milestone_not_found")


def _would_overwrite(tenant: Tenant, milestone: Milestone, change: MilestoneChange) -> bool:
    wanted = {
        "target_date": day_of(tenant, change.target_date),
        "linked_thought_id": change.linked_thought_id,
    }
    return any(wanted[name] != getattr(milestone, name) for name in change.model_fields_set & wanted.keys())


def _name_taken() -> Conflict:
    return Conflict(
        "This project has a milestone of that name. Choose another name, or edit that milestone, by its id.",
        code="name_taken",
    )


async def _add(db: Db, project: Project, label: str | None) -> UUID:
    if label is None:
        raise Invalid("label: a new milestone needs one.")
    if len(project.milestones) >= MOST_MILESTONES:
        raise Invalid(f"A project holds at most {MOST_MILESTONES} milestones. Delete one first.")
    milestone_id = uuid4()
    await db.run(
        """
        INSERT INTO milestone (id, space_id, project_id, label, rank)
        SELECT :id, :space_id, :project, '', coalesce(max(rank), 0) + 1
        FROM milestone WHERE project_id = :project
        """,
        id=milestone_id,
        space_id=project.space_id,
        project=project.id,
    )
    return milestone_id
