"""Reading events, and settling the half of the day in which one lies."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, Literal
from uuid import UUID
from zoneinfo import ZoneInfo

from thoughtkeep.core.errors import Invalid, NotFound
from thoughtkeep.core.fields import Input, Moment, Output
from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.language.dates import Precision, Repeat
from thoughtkeep.memory.graph import projection

EventKind = Literal["deadline", "appointment", "milestone", "period", "reminder", "inferred_event"]

IS_LIVE = "EXISTS (SELECT FROM live_thought WHERE id = event.thought_id OFFSET 0)"


class Occasion(Output):
    """A time, in the zone in which it was read."""

    id: UUID
    kind: EventKind
    start: datetime
    end: datetime
    """Exclusive: a whole day ends at the next midnight."""
    precision: Precision
    all_day: bool
    timezone: str
    label: str
    """The sentence that gives it."""
    repeat: Repeat | None = None
    other_start: datetime | None = None
    """If its words do not say which half of the day is meant, its start in the other half."""
    guessed: bool = False
    """Nobody has said yet which of the two is right."""

    @property
    def at_the_latest(self) -> datetime | None:
        """For "in June" or "next year", the last day that may be meant: the first is no likelier."""
        return None if self.precision in ("exact", "day") else self.end - timedelta(days=1)


class Event(Occasion):
    """A time that a thought tells of. If it recurs, this is the first."""

    thought_id: UUID


class Half(Input):
    start: Moment
    """The event's `start`, to confirm it, or its `other_start`."""


async def load_events(db: Db, tenant: Tenant, ids: Sequence[UUID]) -> dict[UUID, Event]:
    """Return the live ones among these events, the earliest first."""
    rows = await db.all(
        f"SELECT * FROM event WHERE id = ANY(:ids) AND {IS_LIVE} ORDER BY starts_at, id", ids=list(ids)
    )
    return {row.id: event_of(tenant, row) for row in rows}


async def events_of(db: Db, tenant: Tenant, thought_ids: Sequence[UUID]) -> dict[UUID, list[Event]]:
    """Return each thought's events, the earliest first."""
    events: dict[UUID, list[Event]] = {thought_id: [] for thought_id in thought_ids}
    for row in await db.all(
        "SELECT * FROM event WHERE thought_id = ANY(:ids) ORDER BY starts_at, id", ids=list(events)
    ):
        events[row.thought_id].append(event_of(tenant, row))
    return events


def event_of(tenant: Tenant, row: Row) -> Event:
    """Open a row of `event`."""
    label = tenant.keys.unseal(row.label, "event.label", row.id)
    return Event(**times_of(row), thought_id=row.thought_id, label=label)


def times_of(row: Row) -> dict[str, Any]:
    """The fields of an `Occasion` that are not sealed."""
    zone = ZoneInfo(row.timezone)
    start = row.starts_at.astimezone(zone)
    return {
        name: getattr(row, name) for name in ("id", "kind", "precision", "all_day", "timezone", "repeat")
    } | {
        "start": start,
        "end": row.ends_at.astimezone(zone),
        "other_start": start + timedelta(hours=row.other_half) if row.other_half else None,
        "guessed": bool(row.other_half and not row.half_chosen),
    }


async def choose_half(tenant: Tenant, event_id: UUID, half: Half) -> Event:
    """Say which reading of "at 7" is meant. It stands for as long as the thought names that time."""
    async with tenant.transaction() as db:
        # Enrichment holds the thought while it replaces the events, and would lose this choice.
        await db.run(
            "SELECT FROM thought WHERE id = (SELECT thought_id FROM event WHERE id = :id) FOR NO KEY UPDATE",
            id=event_id,
        )
        event = (await load_events(db, tenant, [event_id])).get(event_id)
        if event is None:
            raise NotFound(
                "You have no event with that id. Its thought may have changed.", code="event_not_found"
            )
        start = tenant.localize(half.start).astimezone(event.start.tzinfo)
        if event.other_start is None or start not in (event.start, event.other_start):
            raise Invalid(
                "start: give the event's start or other_start. For any other time, edit the thought."
            )
        await db.run(
            "DELETE FROM half_choice WHERE thought_id = :id AND clock = ANY(:both)",
            id=event.thought_id,
            both=[each.replace(tzinfo=None) for each in (event.start, event.other_start)],
        )
        await store_half(db, event.thought_id, start.replace(tzinfo=None))
        return (await load_events(db, tenant, [event_id]))[event_id]


async def store_half(db: Db, thought_id: UUID, clock: datetime) -> None:
    """Keep a choice for a locked thought, unless it has one for that time. Its events may be yet to come."""
    await db.run(
        """
        INSERT INTO half_choice (thought_id, space_id, clock)
        SELECT id, space_id, :clock::timestamp FROM thought WHERE id = :id AND NOT EXISTS (
            SELECT FROM half_choice
            WHERE thought_id = :id AND abs(extract(epoch FROM clock - :clock::timestamp)) IN (0, 12 * 3600))
        """,
        id=thought_id,
        clock=clock,
    )
    if await keep_halves(db, [thought_id]):
        await projection.project(db, [thought_id])


async def keep_halves(db: Db, thought_ids: Sequence[UUID]) -> int:
    """Settle the events that have a chosen time as one of their two readings, and count them."""
    return await db.run(
        """
        UPDATE event e SET half_chosen = true, starts_at = chosen.start,
            ends_at = chosen.start + (ends_at - starts_at),
            other_half = CASE WHEN starts_at = chosen.start THEN other_half ELSE -other_half END
        FROM (
            SELECT event.id, clock AT TIME ZONE zone AS start
            FROM half_choice JOIN event USING (thought_id), known_zone(timezone) zone
            WHERE thought_id = ANY(:ids) AND other_half IS NOT NULL AND clock IN (
                starts_at AT TIME ZONE zone,
                (starts_at AT TIME ZONE zone) + make_interval(hours => other_half))
        ) chosen WHERE e.id = chosen.id
        """,
        ids=list(thought_ids),
    )
