"""Thoughts and events in the order of time, a day at a time."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from itertools import groupby
from uuid import UUID

from dateutil.relativedelta import relativedelta

from thoughtkeep.core.fields import Input, LastMoment
from thoughtkeep.core.store.cursors import read_cursor, write_cursor
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.graph.agenda import Entry, load_agenda
from thoughtkeep.memory.graph.events import IS_LIVE, Event, load_events
from thoughtkeep.memory.thoughts.read import load_thoughts
from thoughtkeep.memory.thoughts.schemas import Thought

PAGE = 60
MONTHS = 12

_THOUGHTS = "SELECT id, captured_at AS moment FROM live_thought"
_EVENTS = f"SELECT id, starts_at AS moment FROM event WHERE {IS_LIVE}"
# "I ran today" would otherwise stand twice on one day, as a thought and as its own event.
_NO_ECHO = """(kind <> 'inferred_event' OR NOT tstzrange(starts_at, ends_at) @> (
    SELECT captured_at FROM thought WHERE id = event.thought_id))"""


class Window(Input):
    upcoming: bool = False
    until: LastMoment | None = None
    cursor: str | None = None


@dataclass(frozen=True)
class Day:
    date: date
    events: list[Event] | list[Entry]
    thoughts: list[Thought]


@dataclass(frozen=True)
class Timeline:
    days: list[Day]
    next_cursor: str | None


@dataclass(frozen=True)
class Month:
    first: date
    last: date
    thoughts: int


async def get_timeline(tenant: Tenant, window: Window) -> Timeline:
    """Backwards from now or from `until`; with `upcoming`, what is coming up, soonest first."""
    now = datetime.now(UTC)
    position = None
    if window.cursor:
        moment, last_id = read_cursor(tenant.keys, "timeline", window.cursor)
        position = (datetime.fromisoformat(moment), UUID(last_id))
    if window.upcoming:
        return await _coming_up(tenant, now, position)
    position = position or (tenant.localize(window.until) or now, UUID(int=2**128 - 1))
    first = f"ORDER BY moment DESC, id DESC LIMIT {PAGE + 1}"
    pages = (
        f"(SELECT * FROM ({part}) p WHERE (moment, id) < (:moment, :id) {first})"
        for part in (_THOUGHTS, f"{_EVENTS} AND {_NO_ECHO}")
    )
    async with tenant.transaction() as db:
        rows = await db.all(
            f"SELECT * FROM ({' UNION ALL '.join(pages)}) entries {first}",
            moment=position[0],
            id=position[1],
        )
        ids = [row.id for row in rows[:PAGE]]
        thoughts, events = await load_thoughts(db, tenant, ids), await load_events(db, tenant, ids)
    days = []
    for day, group in groupby(rows[:PAGE], key=lambda row: tenant.localize(row.moment).date()):
        own = [row.id for row in group]
        days.append(
            Day(
                day,
                [events[each] for each in own if each in events],
                [thoughts[each] for each in own if each in thoughts],
            )
        )
    more = len(rows) > PAGE
    return Timeline(
        days, write_cursor(tenant.keys, "timeline", [rows[-2].moment, str(ids[-1])]) if more else None
    )


async def _coming_up(tenant: Tenant, now: datetime, after: tuple[datetime, UUID] | None) -> Timeline:
    async with tenant.transaction() as db:
        entries = await load_agenda(db, tenant, now, PAGE + 1, after=after)
    by_day = groupby(entries[:PAGE], key=lambda entry: tenant.localize(entry.start).date())
    days = [Day(day, list(group), []) for day, group in by_day]
    if len(entries) <= PAGE:
        return Timeline(days, None)
    return Timeline(days, write_cursor(tenant.keys, "timeline", [entries[-2].start, str(entries[-2].id)]))


async def count_months(tenant: Tenant, year_of: date | None) -> list[Month]:
    """The thoughts of the last twelve months, or of the calendar year of an earlier day."""
    today = datetime.now(tenant.timezone).date()
    first = today.replace(day=1) - relativedelta(months=MONTHS - 1)
    if year_of and year_of < first:
        first = date(year_of.year, 1, 1)
    firsts = [first + relativedelta(months=number) for number in range(MONTHS + 1)]
    bounds = [datetime.combine(each, time.min, tenant.timezone) for each in firsts]
    async with tenant.transaction() as db:
        counts = await db.column(
            """
            SELECT (SELECT count(*) FROM live_thought WHERE captured_at >= since AND captured_at < until)
            FROM unnest(:since::timestamptz[], :until::timestamptz[]) month (since, until) ORDER BY since
            """,
            since=bounds[:-1],
            until=bounds[1:],
        )
    return [
        Month(each, each + relativedelta(day=31), count) for each, count in zip(firsts, counts, strict=False)
    ]
