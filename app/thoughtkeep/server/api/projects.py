"""Projects, their tasks and milestones, the inbox and open loops."""

from uuid import UUID

from litestar import delete, get, patch, post, put
from litestar.di import NamedDependency
from litestar.params import FromPath, JSONBody

from thoughtkeep.core.fields import Output, Page
from thoughtkeep.features.projects import change, milestones, offers, order, plan, read, tasks
from thoughtkeep.features.projects.schemas import Milestone, Project, Task
from thoughtkeep.memory.thoughts.schemas import Thought
from thoughtkeep.server.admission.access import EDITS, READS, WRITES, CurrentTenant
from thoughtkeep.server.admission.queries import QueryModel

PAGING = {"paging": QueryModel(tasks.Paging)}


class ProjectList(Output):
    items: list[Project]


@get("/api/projects", opt=READS, dependencies={"wanted": QueryModel(read.ProjectFilter)})
async def list_projects(tenant: CurrentTenant, wanted: NamedDependency[read.ProjectFilter]) -> ProjectList:
    """List projects, active ones first."""
    return ProjectList(items=await read.list_projects(tenant, wanted))


@post("/api/projects", opt=EDITS)
async def create_project(tenant: CurrentTenant, data: JSONBody[change.NewProject]) -> Project:
    """Make a project. If one has that name already, it is given back."""
    return await change.create_project(tenant, data)


@get("/api/projects/{id:uuid}", opt=READS)
async def get_project(tenant: CurrentTenant, id: FromPath[UUID]) -> Project:
    """A project, with its ranked tasks and milestones."""
    return await read.get_project(tenant, id)


@get("/api/projects/{id:uuid}/offers", opt=READS)
async def list_project_offers(tenant: CurrentTenant, id: FromPath[UUID]) -> Page[Thought]:
    """The latest thoughts and notes that name a project, and could be put in it."""
    return Page[Thought](items=await offers.list_offers(tenant, id), next_cursor=None)


@patch("/api/projects/{id:uuid}", opt=EDITS)
async def edit_project(
    tenant: CurrentTenant, id: FromPath[UUID], data: JSONBody[change.ProjectChange]
) -> Project:
    """Rename a project, or set its status or target date."""
    return await change.edit_project(tenant, id, data)


@delete("/api/projects/{id:uuid}", opt=WRITES)
async def delete_project(tenant: CurrentTenant, id: FromPath[UUID]) -> None:
    """Delete a project. Its open tasks go back to the inbox."""
    await change.delete_project(tenant, id)


@post("/api/projects/{id:uuid}/tasks", opt=EDITS)
async def add_task(tenant: CurrentTenant, id: FromPath[UUID], data: JSONBody[order.NewTask]) -> Project:
    """Capture a task, and put it last in the project."""
    return await order.add_task(tenant, id, data)


@put("/api/projects/{id:uuid}/tasks/{thought_id:uuid}", opt=EDITS)
async def place_task(
    tenant: CurrentTenant, id: FromPath[UUID], thought_id: FromPath[UUID], data: JSONBody[order.Place]
) -> Project:
    """Give a thought its place among the project's tasks. It joins the project."""
    return await order.place_task(tenant, id, thought_id, data)


@delete("/api/projects/{id:uuid}/tasks/{thought_id:uuid}", opt=WRITES)
async def remove_task(tenant: CurrentTenant, id: FromPath[UUID], thought_id: FromPath[UUID]) -> None:
    """Send a task back to the inbox."""
    await order.remove_task(tenant, id, thought_id)


@post("/api/projects/{id:uuid}/milestones", opt=EDITS)
async def add_milestone(
    tenant: CurrentTenant, id: FromPath[UUID], data: JSONBody[milestones.MilestoneChange]
) -> Milestone:
    """Add a milestone. The date and task of one that has that label are never overwritten."""
    return await milestones.set_milestone(tenant, id, None, data)


@patch("/api/projects/{id:uuid}/milestones/{milestone_id:uuid}", opt=EDITS)
async def edit_milestone(
    tenant: CurrentTenant,
    id: FromPath[UUID],
    milestone_id: FromPath[UUID],
    data: JSONBody[milestones.MilestoneEdit],
) -> Milestone:
    """Change, move or complete a milestone."""
    return await milestones.set_milestone(tenant, id, milestone_id, data, data.base)


@delete("/api/projects/{id:uuid}/milestones/{milestone_id:uuid}", opt=WRITES)
async def delete_milestone(tenant: CurrentTenant, id: FromPath[UUID], milestone_id: FromPath[UUID]) -> None:
    """Delete a milestone."""
    await milestones.delete_milestone(tenant, id, milestone_id)


@post("/api/projects/{id:uuid}/plan", opt=EDITS, status_code=200)
async def plan_project(tenant: CurrentTenant, id: FromPath[UUID], data: JSONBody[plan.Brief]) -> plan.Plan:
    """Let the LLM plan a project from its memories. With no LLM, order its tasks by date."""
    return await plan.plan_project(tenant, id, data)


@get("/api/inbox", opt=READS, dependencies=PAGING)
async def list_inbox(tenant: CurrentTenant, paging: NamedDependency[tasks.Paging]) -> Page[Task]:
    """Open tasks that are in no project, newest first."""
    return await tasks.inbox(tenant, paging.limit, paging.cursor)


@get("/api/open-loops", opt=READS, dependencies=PAGING)
async def list_open_loops(tenant: CurrentTenant, paging: NamedDependency[tasks.Paging]) -> Page[Task]:
    """Tasks that are not completed, the most salient first."""
    return await tasks.open_loops(tenant, paging.limit, paging.cursor)


routes = [
    list_projects,
    list_project_offers,
    create_project,
    get_project,
    edit_project,
    delete_project,
    add_task,
    place_task,
    remove_task,
    add_milestone,
    edit_milestone,
    delete_milestone,
    plan_project,
    list_inbox,
    list_open_loops,
]
