"""An iCalendar feed of deadlines and events, behind a key that opens nothing else."""

from datetime import UTC, datetime, time, timedelta
from typing import Any

import icalendar

from thoughtkeep.accounts.credentials import authenticate, issue, revoke_keys_for
from thoughtkeep.core.errors import Unauthorized
from thoughtkeep.core.fields import Output
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.language.dates import Repeat
from thoughtkeep.memory.graph.agenda import Entry, load_agenda

FEED_PATH = "/api/calendar.ics"
LOOK_BACK = timedelta(days=90)
MOST_EVENTS = 2_000
SUMMARY_CHARACTERS = 200

_WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_FREQUENCIES = {"day": "DAILY", "week": "WEEKLY", "month": "MONTHLY", "year": "YEARLY"}
_SHORTEST_MONTH = 28
_ZONES_AHEAD = timedelta(days=20 * 365)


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
        entries = await load_agenda(db, tenant, datetime.now(UTC) - LOOK_BACK, MOST_EVENTS, nearest=True)
    return await runtime.in_background(_calendar, entries)


def _calendar(entries: list[Entry]) -> bytes:
    calendar = icalendar.Calendar()
    calendar.add("prodid", "-//Thoughtkeep//Calendar//EN")
    calendar.add("version", "2.0")
    calendar.add("x-wr-calname", "Thoughtkeep")
    for entry in entries:
        if entry.precision in ("exact", "day"):  # A calendar has no place for "some time in June".
            calendar.add_component(_component(entry))
    today = datetime.now(UTC).date()
    calendar.add_missing_timezones(today - 2 * LOOK_BACK, today + _ZONES_AHEAD)
    calendar.subcomponents.sort(key=lambda each: each.name != "VTIMEZONE")
    return bytes(calendar.to_ical())


def _component(entry: Entry) -> icalendar.Event:
    component = icalendar.Event()
    component.add("uid", str(entry.id))
    component.add("dtstamp", datetime.now(UTC))
    for name, moment in (("dtstart", entry.start), ("dtend", entry.end)):
        # A series keeps its zone, so that 07:00 stays 07:00 when the clocks change.
        component.add(
            name, moment.date() if entry.all_day else moment if entry.repeat else moment.astimezone(UTC)
        )
    if entry.repeat:
        component.add("rrule", _rule(entry, entry.repeat))
    # iCalendar text may hold no control characters.
    summary = entry.label[:SUMMARY_CHARACTERS]
    component.add("summary", "".join(" " if each < " " or each == "\x7f" else each for each in summary))
    return component


def _rule(entry: Entry, repeat: Repeat) -> dict[str, Any]:
    rule: dict[str, Any] = {"freq": _FREQUENCIES[repeat.unit], "interval": repeat.every}
    if repeat.unit == "year":
        rule["bymonth"] = entry.start.month
    if repeat.weekdays:
        rule["byday"] = [f"{repeat.nth or ''}{_WEEKDAYS[each]}" for each in repeat.weekdays]
    elif repeat.nth and (
        repeat.nth == 31 or (repeat.unit == "year" and (entry.start.month, repeat.nth) == (2, 29))
    ):
        rule["bymonthday"] = -1
    elif repeat.nth and repeat.nth > _SHORTEST_MONTH and repeat.unit == "month":
        # A calendar would skip the months that lack the day.
        rule |= {"bymonthday": list(range(_SHORTEST_MONTH, repeat.nth + 1)), "bysetpos": -1}
    elif repeat.nth:
        rule["bymonthday"] = repeat.nth
    if repeat.until:
        last = datetime.combine(repeat.until, time(23, 59, 59), entry.start.tzinfo).astimezone(UTC)
        rule["until"] = repeat.until if entry.all_day else last
    return rule
