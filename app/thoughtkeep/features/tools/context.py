"""`get_context`: what an assistant should know before the user has said anything."""

from datetime import UTC, datetime, timedelta

from pydantic import Field

from thoughtkeep.core.fields import Input, Moment
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.coding.brief import count_tokens, fit, one_liner
from thoughtkeep.features.coding.context import personal_highlights
from thoughtkeep.features.coding.preferences import DEFAULT_CONTEXT_TOKENS, MAX_CONTEXT_TOKENS
from thoughtkeep.features.projects.schemas import Task
from thoughtkeep.features.projects.tasks import open_loops
from thoughtkeep.features.tools.tool import READS, CamelOutput, Offered, Tool
from thoughtkeep.memory.graph.agenda import Entry, load_agenda
from thoughtkeep.memory.spaces.spaces import DEFAULT_SPACE, find_space

AHEAD = timedelta(days=14)
MOST_OF_EACH = 7
WIDTH = 120


class Arguments(Input):
    max_tokens: int = Field(DEFAULT_CONTEXT_TOKENS, ge=1, le=MAX_CONTEXT_TOKENS)
    as_of: Moment | None = None


class PersonalContext(CamelOutput):
    text: str
    tokens: int


async def get_context(tenant: Tenant, arguments: Arguments) -> PersonalContext:
    """The sections take turns for the budget, so that none crowds out the others."""
    now = tenant.localize(arguments.as_of or datetime.now(UTC))
    async with tenant.transaction() as db:
        space = await find_space(db, tenant, DEFAULT_SPACE)
        soon = await load_agenda(db, tenant, now, 5 * MOST_OF_EACH, space_id=space.id) if space else []
    tasks = (await open_loops(tenant, MOST_OF_EACH)).items
    listed = {task.id for task in tasks}
    events = [each for each in soon if each.start <= now + AHEAD and each.thought_id not in listed]
    told = {each.thought_id for each in events}
    highlights = [each for each in await personal_highlights(tenant) if each.id not in told]
    sections = {
        "Coming up:": [_event_line(event) for event in events][:MOST_OF_EACH],
        "Open loops:": [_task_line(task) for task in tasks],
        "On their mind:": [f"- {one_liner(each.text, WIDTH)}" for each in highlights],
    }
    head = f"Today is {now:%A, %Y-%m-%d} ({tenant.timezone.key})."
    sections = {title: lines for title, lines in sections.items() if lines}
    turns = sorted((place, line) for lines in sections.values() for place, line in enumerate(lines))
    kept = set(fit([head, *sections, *dict.fromkeys(line for _, line in turns)], arguments.max_tokens))
    shown = [head] if head in kept else []
    for title, lines in sections.items():
        if title in kept and kept.intersection(lines):
            shown += [title, *(line for line in lines if line in kept)]
    text = "\n".join(dict.fromkeys(shown))
    return PersonalContext(text=text, tokens=count_tokens(text))


def _event_line(event: Entry) -> str:
    when = f"{event.start:%a %Y-%m-%d}" + ("" if event.all_day else f" {event.start:%H:%M}")
    when += f" (or {event.other_start:%H:%M})" if event.guessed else ""
    return f"- {when}: {one_liner(event.label, WIDTH)}"


def _task_line(task: Task) -> str:
    due = f" ({'overdue since' if task.overdue else 'due'} {task.due})" if task.due else ""
    return f"- {one_liner(task.text, WIDTH)}{due}"


TOOLS = [
    Tool(
        name="get_context",
        title="Load the context",
        description="Call this at the start of a conversation. In a few hundred tokens it gives the date, "
        "what is coming up, the user's open tasks, and what is on their mind.",
        arguments=Arguments,
        result=PersonalContext,
        run=get_context,
        reach=READS,
        offered=Offered.MEMORY,
        render=lambda result: result.text,
    )
]
