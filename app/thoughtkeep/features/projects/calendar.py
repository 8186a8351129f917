"""An iCalendar feed of deadlines and events, behind a key that opens nothing else."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from uuid import UUID

import icalendar

from thoughtkeep.accounts.credentials import authenticate, issue, revoke_keys_for
from thoughtkeep.core.errors import Unauthorized
from thoughtkeep.core.fields import Output
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.projects.read import load_projects
from thoughtkeep.features.projects.schemas import Project
from thoughtkeep.memory.graph.events import Event, load_events

FEED_PATH = "/api/calendar.ics"
LOOK_BACK = timedelta(days=90)
MOST_EVENTS = 2_000
SUMMARY_CHARACTERS = 200

# Left out: what is done, what was over when it was written, vague times, and packs and imported chats.
_EVENTS = """
SELECT e.id FROM event e, LATERAL (SELECT * FROM live_thought WHERE id = e.thought_id OFFSET 0) t
WHERE e.ends_at > :since AND t.status = 'open'
  AND e.space_id NOT IN (SELECT id FROM space WHERE kind = 'pack' UNION SELECT mounted_id FROM layer)
  AND (e.kind = 'deadline' OR e.precision IN ('exact', 'day') AND e.ends_at > t.captured_at)
ORDER BY abs(extract(epoch FROM e.starts_at - now())) LIMIT :limit
"""


class Feed(Output):
    enabled: bool
    url: str | None = None
    """Given only when the feed is made. Whoever has it can read the feed."""


async def get_feed(tenant: Tenant) -> Feed:
    """Whether the account has a feed."""
    async with tenant.transaction() as db:
        count = await db.value("SELECT count(*) FROM credential WHERE audience = :path", path=FEED_PATH)
    return Feed(enabled=count > 0)


async def create_feed(tenant: Tenant, base_url: str) -> Feed:
    """Make the feed's address. An earlier one stops working."""
    async with tenant.transaction() as db:
        await revoke_keys_for(db, FEED_PATH)
        issued = await issue(db, tenant, "key", "Calendar feed", scopes=(), audience=FEED_PATH)
    return Feed(enabled=True, url=f"{base_url}{FEED_PATH}?key={issued.secret}")


async def revoke_feed(tenant: Tenant) -> None:
    """Stop the feed at once."""
    async with tenant.transaction() as db:
        await revoke_keys_for(db, FEED_PATH)


async def read_feed(runtime: Runtime, key: str) -> bytes:
    """The calendar that a feed's key opens. An API key does not, so that none ends up in a URL."""
    tenant = await authenticate(runtime, key) if key else None
    if tenant is None or tenant.grant.audience != FEED_PATH:
        raise Unauthorized("This calendar address is not valid. Make a new one on the Projects page.")
    async with tenant.transaction() as db:
        ids = await db.column(_EVENTS, since=datetime.now(UTC) - LOOK_BACK, limit=MOST_EVENTS)
        events = await load_events(db, tenant, ids)
        projects = await load_projects(db, tenant)
    return await runtime.in_background(_calendar, list(events.values()), projects)


def _calendar(events: list[Event], projects: list[Project]) -> bytes:
    calendar = icalendar.Calendar()
    calendar.add("prodid", "-//Thoughtkeep//Calendar//EN")
    calendar.add("version", "2.0")
    calendar.add("x-wr-calname", "Thoughtkeep")
    for event in events:
        calendar.add_component(_event_entry(event))
    dated = {event.thought_id for event in events}
    for project in projects:
        for entry in _project_entries(project, dated) if project.status == "active" else ():
            calendar.add_component(entry)
    return bytes(calendar.to_ical())


def _event_entry(event: Event) -> icalendar.Event:
    if not event.all_day:
        return _entry(event.id, event.label, event.start.astimezone(UTC), event.end.astimezone(UTC))
    last = (event.end - timedelta(seconds=1)).date()
    # "By next week" is one day's deadline, not seven days' business.
    first = last if event.kind == "deadline" else event.start.date()
    return _entry(event.id, event.label, first, last + timedelta(days=1))


def _project_entries(project: Project, dated: set[UUID]) -> Iterator[icalendar.Event]:
    days = [(project.id, project.label, project.target_date)]
    days += [
        (each.id, f"{project.label}: {each.label}", each.target_date)
        for each in project.milestones
        if not each.completed
    ]
    days += [
        (task.id, task.text, task.due)
        for task in project.tasks
        if task.status == "open" and task.id not in dated
    ]
    return (_entry(uid, summary, day, day + timedelta(days=1)) for uid, summary, day in days if day)


def _entry(uid: UUID, summary: str, start: date, end: date) -> icalendar.Event:
    entry = icalendar.Event()
    entry.add("uid", str(uid))
    entry.add("dtstamp", datetime.now(UTC))
    entry.add("dtstart", start)
    entry.add("dtend", end)
    # iCalendar text may hold no control characters.
    entry.add(
        "summary",
        "".join(" " if each < " " or each == "\x7f" else each for each in summary[:SUMMARY_CHARACTERS]),
    )
    return entry
