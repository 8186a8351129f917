"""A project, a task and a milestone, as they are given back."""

from datetime import date, datetime
from typing import Any, Literal
from uuid import UUID

from thoughtkeep.core.fields import Input, Output
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.facts.judges import Kind
from thoughtkeep.memory.thoughts.schemas import Author, Status

ProjectStatus = Literal["active", "someday", "completed"]


class Closing(Output):
    """The later thought that reports a task done, or takes its place."""

    id: UUID
    kind: Kind
    text: str
    captured_at: datetime


class Task(Output):
    id: UUID
    """The id of its thought."""
    space_id: UUID
    text: str
    status: Status
    """`completed` also if a later thought has closed it."""
    closed_by: Closing | None = None
    author: Author
    due: date | None
    overdue: bool
    salience: float
    project_id: UUID | None
    project: str | None
    rank: int | None = None
    """Its place in its project, from 1."""
    updated_at: datetime


class Milestone(Output):
    id: UUID
    label: str
    target_date: date | None
    linked_thought_id: UUID | None
    rank: int
    completed: bool
    """It was marked so, or its linked thought is completed."""
    overdue: bool


class Project(Output):
    id: UUID
    """The id of its entity."""
    label: str
    space: str
    space_id: UUID
    status: ProjectStatus
    author: Author
    target_date: date | None
    overdue: bool
    """Its own date has passed, or that of an open task or milestone."""
    stalled: bool
    """It is active, and is overdue or has not moved for two weeks."""
    moved_at: datetime
    open_task_count: int
    next_action: Task | None
    """Its first open task."""
    tasks: list[Task]
    milestones: list[Milestone]


def day_of(tenant: Tenant, moment: datetime | None) -> date | None:
    """The user's calendar day of a moment."""
    return tenant.localize(moment).date() if moment else None


def as_stored(tenant: Tenant, fields: Input | None) -> dict[str, Any]:
    """The fields that an edit, or its base, gives of a project or a milestone. A target date is a day."""
    given = fields.model_dump(exclude_unset=True, exclude={"base"}) if fields else {}
    return {name: day_of(tenant, value) if name == "target_date" else value for name, value in given.items()}


def today(tenant: Tenant) -> date:
    """The user's present calendar day."""
    return datetime.now(tenant.timezone).date()
