"""Tools to see, order and plan projects."""

from datetime import date, datetime
from typing import Literal
from uuid import UUID

from pydantic import ConfigDict, Field

from thoughtkeep.core.fields import AnyCase, Input, Moment, Name
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.projects import change, milestones, order, plan, read
from thoughtkeep.features.projects.schemas import ProjectStatus
from thoughtkeep.features.tools.tool import EDITS, READS, CamelOutput, Tool
from thoughtkeep.memory.thoughts.schemas import Status


class Shown(CamelOutput):
    """Reads its fields from the feature's own result."""

    model_config = ConfigDict(from_attributes=True)


class ShownTask(Shown):
    thought_id: UUID = Field(validation_alias="id")
    text: str
    status: Status
    rank: int
    due: date | None
    overdue: bool


class ShownMilestone(Shown):
    id: UUID
    label: str
    target_date: date | None
    linked_thought_id: UUID | None
    rank: int
    completed: bool
    overdue: bool


class ShownProject(Shown):
    entity_id: UUID = Field(validation_alias="id")
    label: str
    status: ProjectStatus
    stalled: bool
    """Something in it is overdue, or nothing has moved for two weeks."""
    open_task_count: int
    target_date: date | None
    next_action: ShownTask | None
    """Its first open task."""
    tasks: list[ShownTask]
    milestones: list[ShownMilestone]


class ProjectResult(Shown):
    project: ShownProject


def _shown(project: object) -> ProjectResult:
    return ProjectResult(project=ShownProject.model_validate(project))


class ListArguments(Input):
    author: AnyCase[Literal["user", "agent", "all"]] = "all"


class ListResult(Shown):
    count: int
    projects: list[ShownProject]


async def list_projects(tenant: Tenant, arguments: ListArguments) -> ListResult:
    author = None if arguments.author == "all" else arguments.author
    projects = await read.list_projects(tenant, read.ProjectFilter(author=author))
    return ListResult.model_validate({"count": len(projects), "projects": projects})


class CreateResult(ProjectResult):
    entity_id: UUID


async def create_project(tenant: Tenant, arguments: change.NewProject) -> CreateResult:
    project = await change.create_project(tenant, arguments, "agent")
    return CreateResult.model_validate({"entity_id": project.id, "project": project})


class ProjectArguments(Input):
    project_entity_id: UUID


async def get_project_timeline(tenant: Tenant, arguments: ProjectArguments) -> ProjectResult:
    return _shown(await read.get_project(tenant, arguments.project_entity_id))


class OrderArguments(order.Place, ProjectArguments):
    thought_id: UUID


async def order_task_in_project(tenant: Tenant, arguments: OrderArguments) -> ProjectResult:
    return _shown(
        await order.place_task(tenant, arguments.project_entity_id, arguments.thought_id, arguments)
    )


class MilestoneArguments(milestones.MilestoneChange, ProjectArguments):
    label: Name
    milestone_id: UUID | None = None


class MilestoneResult(Shown):
    milestone: ShownMilestone


async def set_project_milestone(tenant: Tenant, arguments: MilestoneArguments) -> MilestoneResult:
    milestone = await milestones.set_milestone(
        tenant, arguments.project_entity_id, arguments.milestone_id, arguments
    )
    return MilestoneResult.model_validate({"milestone": milestone})


class DeadlineArguments(ProjectArguments):
    target_date: Moment | None
    """Null clears it."""


async def set_project_deadline(tenant: Tenant, arguments: DeadlineArguments) -> ProjectResult:
    wanted = change.ProjectChange(target_date=arguments.target_date)
    return _shown(await change.edit_project(tenant, arguments.project_entity_id, wanted))


class StatusArguments(ProjectArguments):
    status: AnyCase[ProjectStatus]


async def set_project_status(tenant: Tenant, arguments: StatusArguments) -> ProjectResult:
    wanted = change.ProjectChange(status=arguments.status)
    return _shown(await change.edit_project(tenant, arguments.project_entity_id, wanted))


class PlanArguments(plan.Brief, ProjectArguments):
    pass


class ShownMemory(Shown):
    id: UUID
    text: str
    captured_at: datetime


class PlanResult(ProjectResult):
    planned_by: Literal["llm", "dates"]
    summary: str
    tasks_added: int
    memories: list[ShownMemory]
    degraded: list[str]


async def generate_project_plan(tenant: Tenant, arguments: PlanArguments) -> PlanResult:
    return PlanResult.model_validate(await plan.plan_project(tenant, arguments.project_entity_id, arguments))


TOOLS = [
    Tool(
        name="list_projects",
        title="List projects",
        description="List the user's projects, with their ids, next actions, tasks and milestones.",
        arguments=ListArguments,
        result=ListResult,
        run=list_projects,
        reach=READS,
    ),
    Tool(
        name="get_project_timeline",
        title="Read a project",
        description="Read a project's tasks, deadlines and milestones.",
        arguments=ProjectArguments,
        result=ProjectResult,
        run=get_project_timeline,
        reach=READS,
    ),
    Tool(
        name="create_project",
        title="Start a project",
        description="Make a project for an outcome of several tasks, or get the one of that name.",
        arguments=change.NewProject,
        result=CreateResult,
        run=create_project,
        reach=EDITS,
        idempotent=True,
    ),
    Tool(
        name="order_task_in_project",
        title="Order a task in a project",
        description="Put a thought in a project as a task, or move it. The first open one is the next "
        "action.",
        arguments=OrderArguments,
        result=ProjectResult,
        run=order_task_in_project,
        reach=EDITS,
        destructive=True,
        idempotent=True,
    ),
    Tool(
        name="set_project_milestone",
        title="Set a milestone",
        description="Add a milestone to a project, or with its id change one.",
        arguments=MilestoneArguments,
        result=MilestoneResult,
        run=set_project_milestone,
        reach=EDITS,
        destructive=True,
        idempotent=True,
    ),
    Tool(
        name="set_project_deadline",
        title="Set a project's date",
        description="Set or clear the day by which a project is due.",
        arguments=DeadlineArguments,
        result=ProjectResult,
        run=set_project_deadline,
        reach=EDITS,
        destructive=True,
        idempotent=True,
    ),
    Tool(
        name="set_project_status",
        title="Set a project's status",
        description="Complete a project, put it off, or resume it.",
        arguments=StatusArguments,
        result=ProjectResult,
        run=set_project_status,
        reach=EDITS,
        destructive=True,
        idempotent=True,
    ),
    Tool(
        name="generate_project_plan",
        title="Plan a project",
        description="Make a project's tasks, milestones and dates from what the memory holds. "
        "If the server has no LLM, you get the memories to plan from.",
        arguments=PlanArguments,
        result=PlanResult,
        run=generate_project_plan,
        reach=EDITS,
        destructive=True,
    ),
]
