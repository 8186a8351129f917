"""Reading events."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal
from uuid import UUID
from zoneinfo import ZoneInfo

from thoughtkeep.core.fields import Output
from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.language.dates import Precision

EventKind = Literal["deadline", "appointment", "milestone", "period", "reminder", "inferred_event"]

IS_LIVE = "EXISTS (SELECT FROM live_thought WHERE id = event.thought_id OFFSET 0)"


class Event(Output):
    """A time that a thought tells of, in the zone in which it was read."""

    id: UUID
    thought_id: UUID
    kind: EventKind
    start: datetime
    end: datetime
    """Exclusive: a whole day ends at the next midnight."""
    precision: Precision
    all_day: bool
    timezone: str
    label: str
    """The sentence that gives it."""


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
    zone = ZoneInfo(row.timezone)
    return Event(
        id=row.id,
        thought_id=row.thought_id,
        kind=row.kind,
        start=row.starts_at.astimezone(zone),
        end=row.ends_at.astimezone(zone),
        precision=row.precision,
        all_day=row.all_day,
        timezone=row.timezone,
        label=tenant.keys.unseal(row.label, "event.label", row.id),
    )
