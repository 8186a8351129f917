"""`get_context`: what an assistant should know before the user has said anything."""

import asyncio
from datetime import UTC, datetime, timedelta
from itertools import zip_longest
from typing import get_args

from pydantic import Field

from thoughtkeep.core.fields import Input, Moment
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.coding.brief import Candidate, count_tokens, fit, one_liner
from thoughtkeep.features.coding.context import personal_highlights
from thoughtkeep.features.coding.preferences import DEFAULT_CONTEXT_TOKENS, MAX_CONTEXT_TOKENS
from thoughtkeep.features.projects.schemas import Task
from thoughtkeep.features.projects.tasks import latest_loops
from thoughtkeep.features.tools.tool import READS, CamelOutput, Offered, Tool
from thoughtkeep.memory.facts.noting import LINE_LENGTH, is_only_asked_for
from thoughtkeep.memory.facts.profile import ProfileLine, load_essentials, on_profile
from thoughtkeep.memory.facts.topics import PROFILE_TOPICS, Section
from thoughtkeep.memory.graph.agenda import Entry, load_soon
from thoughtkeep.memory.index.gists import load_traits
from thoughtkeep.memory.spaces.spaces import DEFAULT_SPACE, find_space

AHEAD = timedelta(days=14)
MOST_OF_EACH = 7
WIDTH = 120
PROFILE = "About them, in their words:"
PROFILE_SHARE = 0.7
MOST_OF_PROFILE = 100


class Arguments(Input):
    max_tokens: int = Field(DEFAULT_CONTEXT_TOKENS, ge=1, le=MAX_CONTEXT_TOKENS)
    as_of: Moment | None = None


class PersonalContext(CamelOutput):
    text: str
    tokens: int


async def get_context(tenant: Tenant, arguments: Arguments) -> PersonalContext:
    """The profile has its share of the budget. Then the sections take turns, so that each is heard."""
    now = tenant.localize(arguments.as_of or datetime.now(UTC))
    # Side by side, so that Postgres reads for one while Python opens the rows of another.
    about, loops, (soon, highlights) = await asyncio.gather(
        _about(tenant, now), latest_loops(tenant, MOST_OF_EACH), _ahead_and_lately(tenant, now)
    )
    listed = {task.id for task in loops}
    events = [each for each in soon if each.thought_id not in listed]
    told = {each.thought_id for each in events}
    head = f"Today is {now:%A, %Y-%m-%d} ({tenant.timezone.key})."
    others = {
        "Coming up:": [_event_line(event) for event in events][:MOST_OF_EACH],
        "Open loops:": [_task_line(task) for task in loops],
        "On their mind:": [f"- {one_liner(each.text, WIDTH)}" for each in highlights if each.id not in told],
    }
    sections = {PROFILE: sorted(about, key=lambda line: _place(about[line])), **others}
    first = fit(about, int(arguments.max_tokens * PROFILE_SHARE))
    rest = [line for line in about if line not in first]
    turns = [line for turn in zip_longest(*others.values(), rest) for line in turn if line]
    titles = {line: title for title, lines in sections.items() for line in lines}
    kept = _fit_under_titles([head, *first, *turns], titles, arguments.max_tokens)
    shown = [head, *(line for title, lines in sections.items() for line in (title, *lines))]
    text = "\n".join(line for line in dict.fromkeys(shown) if line in kept)
    return PersonalContext(text=text, tokens=count_tokens(text))


async def _about(tenant: Tenant, now: datetime) -> dict[str, ProfileLine]:
    async with tenant.reading() as db:
        profile = await load_essentials(db, tenant, now)
    return {_profile_line(line, now): line for line in profile[:MOST_OF_PROFILE]}


async def _ahead_and_lately(tenant: Tenant, now: datetime) -> tuple[list[Entry], list[Candidate]]:
    """The agenda, and the best thoughts that are neither on the profile nor kept off it as codes."""
    async with tenant.reading() as db:
        space = await find_space(db, tenant, DEFAULT_SPACE)
        soon = await load_soon(db, tenant, space.id, now, now + AHEAD, 2 * MOST_OF_EACH) if space else []
        space = space or await find_space(db, tenant, None)
        highlights = await personal_highlights(db, tenant, space, now) if space else []
        noted = await on_profile(db, [each.id for each in highlights])
        highlights = [each for each in highlights if each.id not in noted]
        traits = await load_traits(db, tenant, [each.id for each in highlights]) if highlights else {}
    codes = {thought_id for thought_id, each in traits.items() if is_only_asked_for(each)}
    return soon, [each for each in highlights if each.id not in codes]


def _fit_under_titles(lines: list[str], titles: dict[str, str], tokens: int) -> set[str]:
    """The lines that fit, taken in order, with the title that each needs."""
    kept: set[str] = set()
    for line in lines:
        added = {line, titles.get(line, line)} - kept
        if (cost := sum(count_tokens(f"{each}\n") for each in added)) <= tokens:
            kept |= added
            tokens -= cost
    return kept


def _place(line: ProfileLine) -> tuple[object, ...]:
    return (
        get_args(Section).index(line.section),
        list(PROFILE_TOPICS).index(line.topic),
        -line.since.timestamp(),
    )


def _profile_line(line: ProfileLine, now: datetime) -> str:
    since = f"{line.since.day} {line.since:%b}" if line.since.year == now.year else f"{line.since:%b %Y}"
    return f"- {since}: {one_liner(line.text, LINE_LENGTH)}"


def _event_line(event: Entry) -> str:
    when = f"{event.start:%a %Y-%m-%d}" + ("" if event.all_day else f" {event.start:%H:%M}")
    when += f" (or {event.other_start:%H:%M})" if event.guessed else ""
    if last := event.at_the_latest:
        when = f"Some time from {event.start:%Y-%m-%d} to {last:%Y-%m-%d}"
    return f"- {when}: {one_liner(event.label, WIDTH)}"


def _task_line(task: Task) -> str:
    due = f" ({'overdue since' if task.overdue else 'due'} {task.due})" if task.due else ""
    return f"- {one_liner(task.text, WIDTH)}{due}"


TOOLS = [
    Tool(
        name="get_context",
        title="Load the context",
        description="Call this at the start of a conversation. In a few hundred tokens it gives the date, "
        "who the user is, what is coming up, their open tasks, and what is on their mind.",
        arguments=Arguments,
        result=PersonalContext,
        run=get_context,
        reach=READS,
        offered=Offered.MEMORY,
        render=lambda result: result.text,
    )
]
