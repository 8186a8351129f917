"""Plan a project from its own memories: with the LLM, or else by ordering what it has by date."""

from contextlib import suppress
from datetime import date, datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import BaseModel, BeforeValidator, Field

from thoughtkeep.core.errors import Problem
from thoughtkeep.core.fields import YEARS, Input, Name, Output, Reason, fold
from thoughtkeep.core.llm.gateway import Purpose, ask
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.projects.change import changing, write_order
from thoughtkeep.features.projects.milestones import MilestoneChange, write_milestone
from thoughtkeep.features.projects.read import get_project, load_project
from thoughtkeep.features.projects.schemas import Project, today
from thoughtkeep.features.projects.tasks import unfiled_tasks
from thoughtkeep.language.words import analyse
from thoughtkeep.memory.capture.prepare import PreparedDraft
from thoughtkeep.memory.capture.store import store
from thoughtkeep.memory.capture.write import prepare_many
from thoughtkeep.memory.graph.agenda import TASK
from thoughtkeep.memory.recall.schemas import Query
from thoughtkeep.memory.recall.search import recall
from thoughtkeep.memory.recall.weights import DEFAULT_THRESHOLD
from thoughtkeep.memory.thoughts.schemas import Draft, Thought

MEMORIES = 15
TASKS_SHOWN = 100
TASK_CHARACTERS = 300
PLAN_TOKENS = 2_000

INSTRUCTIONS = (
    "Plan the project, in the language of its name and memories. List the steps that are still needed, in "
    "the order in which to do them, each as one short concrete action. For a step that is among `tasks` "
    "already, give that task's number as `existing`. Add a few milestones. Dates are YYYY-MM-DD, from today "
    "on and not after the target date; give null where the memories suggest none."
)
WITHOUT_LLM = (
    "No LLM is set, so no task was made: the existing tasks were ordered by their dates. Plan from the "
    "memories, then capture each step and order it in the project."
)


def _date_or_none(value: Any) -> date | None:
    # "Soon" for a date should not cost the whole plan.
    with suppress(TypeError, ValueError):
        day = date.fromisoformat(value[:10])
        return day if day.year in YEARS else None
    return None


Day = Annotated[date | None, BeforeValidator(_date_or_none)]


class Step(BaseModel):
    text: Name
    existing: int | None = None
    due: Day = None


class Stage(BaseModel):
    label: Name
    target_date: Day = None


class Outline(BaseModel):
    tasks: list[Step] = Field(max_length=40)
    milestones: list[Stage] = Field([], max_length=12)
    target_date: Day = None


class Brief(Input):
    goal: Reason | None = None
    """What it should achieve."""


class Memory(Output):
    id: UUID
    text: str
    captured_at: datetime


class Plan(Output):
    planned_by: Literal["llm", "dates"]
    summary: str
    tasks_added: int
    project: Project
    memories: list[Memory]
    """What the memory holds about the project, besides its tasks."""
    degraded: list[str]


async def plan_project(tenant: Tenant, project_id: UUID, brief: Brief) -> Plan:
    """Plan a project. If anything fails, nothing is written."""
    seen = await get_project(tenant, project_id)
    memories, degraded = await _memories(tenant, seen, brief)
    data = _situation(tenant, seen, brief, memories)
    outline = await ask(tenant, Purpose.CHAT, Outline, INSTRUCTIONS, data, max_tokens=PLAN_TOKENS)
    if outline:
        project, added = await _follow(tenant, seen, outline)
    else:
        project, added = await _order_by_date(tenant, project_id), 0
    return Plan(
        planned_by="llm" if outline else "dates",
        summary=f"The LLM ordered the tasks, and added {added}." if outline else WITHOUT_LLM,
        tasks_added=added,
        project=project,
        memories=memories,
        degraded=degraded,
    )


async def _memories(tenant: Tenant, project: Project, brief: Brief) -> tuple[list[Memory], list[str]]:
    own = {task.id for task in project.tasks}
    query = Query(
        query=f"{project.label} {brief.goal or ''}",
        space=project.space,
        limit=min(MEMORIES + len(own), tenant.settings.max_results),
        threshold=DEFAULT_THRESHOLD,
        mode="fast",
        reinforce=False,
    )
    recalled = await recall(tenant, query)
    others = [each for each in recalled.results if each.id not in own][:MEMORIES]
    return [
        Memory(id=each.id, text=each.passage, captured_at=each.captured_at) for each in others
    ], recalled.degraded


def _situation(tenant: Tenant, project: Project, brief: Brief, memories: list[Memory]) -> dict[str, Any]:
    return {
        "today": today(tenant),
        "project": project.label,
        "goal": brief.goal,
        "target_date": project.target_date,
        "tasks": [
            {"number": task.rank, "text": task.text[:TASK_CHARACTERS], "status": task.status, "due": task.due}
            for task in project.tasks[-TASKS_SHOWN:]
        ],
        "milestones": [each.model_dump(include={"label", "target_date"}) for each in project.milestones],
        "memories": [{"text": each.text, "date": each.captured_at.date()} for each in memories],
    }


async def _order_by_date(tenant: Tenant, project_id: UUID) -> Project:
    async with changing(tenant, project_id) as (db, project):
        tasks = sorted(project.tasks, key=lambda task: (task.status == "open", task.due or date.max))
        await write_order(db, project, [task.id for task in tasks])
        return await load_project(db, tenant, project_id)


async def _follow(tenant: Tenant, seen: Project, outline: Outline) -> tuple[Project, int]:
    """Write the outline in one transaction. The project may have changed since the model saw it."""
    drafts = [
        Draft(text=step.text, category=TASK, space=seen.space, author="agent") for step in outline.tasks
    ]
    prepared = await prepare_many(tenant, drafts)
    numbered: dict[int | None, UUID] = {task.rank: task.id for task in seen.tasks}
    added, steps = [], dict[UUID, Step]()
    async with changing(tenant, seen.id) as (db, project):
        present = {task.id for task in project.tasks}
        known = await unfiled_tasks(db, tenant, project.space_id) + project.tasks
        by_gist = {_gist(tenant, task.text): task.id for task in known}
        for step, draft in zip(outline.tasks, prepared, strict=True):
            gist = _gist(tenant, step.text)
            if step.existing in numbered:
                if numbered[step.existing] in present:
                    steps.setdefault(numbered[step.existing], step)
                continue
            if gist not in by_gist:
                added.append(await _keep(db, tenant, draft))
                by_gist[gist] = added[-1].id
            steps.setdefault(by_gist[gist], step)
        done = [task.id for task in project.tasks if task.status != "open"]
        await write_order(
            db, project, list(dict.fromkeys([*done, *steps, *(task.id for task in project.tasks)]))
        )
        await _write_dates(db, tenant, project, outline, steps)
        project = await load_project(db, tenant, project.id)
    return project, len(added)


async def _keep(db: Db, tenant: Tenant, draft: PreparedDraft | Problem) -> Thought:
    outcome = draft if isinstance(draft, Problem) else (await store(db, tenant, [draft]))[0]
    if isinstance(outcome, Problem):
        raise outcome
    return outcome.thought


async def _write_dates(
    db: Db, tenant: Tenant, project: Project, outline: Outline, steps: dict[UUID, Step]
) -> None:
    """Add the outline's dates and milestones. Those that the project has already stand."""
    await db.run_many(
        "UPDATE project_task SET due = coalesce(due, :due) WHERE thought_id = :id",
        [{"id": thought_id, "due": step.due} for thought_id, step in steps.items()],
    )
    await db.run(
        "UPDATE project SET target_date = coalesce(target_date, :day) WHERE id = :id",
        id=project.id,
        day=outline.target_date,
    )
    labels = {fold(milestone.label) for milestone in project.milestones}
    for stage in outline.milestones:
        if fold(stage.label) not in labels:
            labels.add(fold(stage.label))
            await write_milestone(
                db, tenant, project, None, MilestoneChange.model_validate(stage.model_dump())
            )


def _gist(tenant: Tenant, text: str) -> frozenset[str]:
    """What two wordings of one task share: "Order the tiles" and "order tiles."."""
    return frozenset(analyse(text, tenant.language) or [fold(text)])
