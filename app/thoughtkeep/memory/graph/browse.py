"""Listing entities and events, a page at a time or by closeness to a query."""

from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from pydantic import Field

from thoughtkeep.core.fields import Input, LastMoment, Moment, Name, Page, fold
from thoughtkeep.core.store.cursors import read_cursor, write_cursor
from thoughtkeep.core.store.database import Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.graph.entities import Entity, load_entities
from thoughtkeep.memory.graph.events import IS_LIVE, Event, EventKind, event_of
from thoughtkeep.memory.graph.mentions import entities_named
from thoughtkeep.memory.graph.vectors import Table, query_vector
from thoughtkeep.memory.index.vectors import literal, model_key
from thoughtkeep.memory.spaces.spaces import SPACES_NAMED, naming_keys
from thoughtkeep.memory.thoughts.browse import page_size


class _Listing(Input):
    limit: Annotated[int, Field(ge=1)] | None = None
    cursor: str | None = None
    space: Name | None = None
    query: Name | None = None
    """Gives one page, the closest in meaning first."""


class EntityFilter(_Listing):
    """Which entities to list."""

    type: Name | None = None


class EventFilter(_Listing):
    """Which events to list. One counts if any of it lies between `since` and `until`."""

    kind: EventKind | None = None
    since: Moment | None = None
    until: LastMoment | None = None


_CONDITIONS = {
    "space": f"space_id = ({SPACES_NAMED})",
    "type": "type_key = :type",
    "kind": "kind = :kind",
    "since": "EXISTS (SELECT FROM next_time(starts_at, ends_at, timezone, repeat, :since))",
    "until": "starts_at <= :until",
    "named": "id = ANY(:named)",
}
_LIVE = {
    "entity": "(pinned OR EXISTS (SELECT FROM mention m WHERE entity_id = entity.id"
    " AND EXISTS (SELECT FROM live_thought WHERE id = m.thought_id OFFSET 0) OFFSET 0))",
    "event": IS_LIVE,
}
# The column that orders each listing, and its direction.
_ORDER = {"entity": ("created_at", "DESC", "<"), "event": ("starts_at", "ASC", ">")}


async def list_entities(tenant: Tenant, wanted: EntityFilter) -> Page[Entity]:
    """List entities, newest first. With a query: those of that name, those that it names, the closest."""
    values = {"type": wanted.type and tenant.keys.blind("entity_type", fold(wanted.type))}
    rows, cursor = await _page(tenant, "entity", wanted, values)
    if wanted.query:
        async with tenant.transaction() as db:
            named = await entities_named(db, tenant, wanted.query)
            candidates = await load_entities(db, tenant, [*named, *(row.id for row in rows)])
        exact = [each.id for each in candidates.values() if is_called(each, wanted.query)]
        unranked = wanted.model_copy(update={"query": None})
        for first in filter(None, (named, exact)):
            rows = (await _page(tenant, "entity", unranked, values | {"named": first}))[0] + rows
    async with tenant.transaction() as db:
        entities = await load_entities(db, tenant, [row.id for row in rows])
    return Page(items=list(entities.values())[: page_size(tenant.settings, wanted.limit)], next_cursor=cursor)


def is_called(entity: Entity, name: str) -> bool:
    return fold(name) in map(fold, (entity.label, *entity.aliases))


async def list_events(tenant: Tenant, wanted: EventFilter) -> Page[Event]:
    """List events, the earliest first."""
    values = {
        "kind": wanted.kind,
        "since": tenant.localize(wanted.since),
        "until": tenant.localize(wanted.until),
    }
    rows, cursor = await _page(tenant, "event", wanted, values)
    return Page(items=[event_of(tenant, row) for row in rows], next_cursor=cursor)


async def _page(
    tenant: Tenant, table: Table, wanted: _Listing, values: dict[str, Any]
) -> tuple[list[Row], str | None]:
    limit = page_size(tenant.settings, wanted.limit)
    values = values | {"space": wanted.space and naming_keys(tenant, wanted.space)}
    values = {name: value for name, value in values.items() if value is not None}
    conditions = [_LIVE[table], *(_CONDITIONS[name] for name in values)]
    column, direction, beyond = _ORDER[table]
    order = f"{column} {direction}, id {direction}"
    if wanted.query:
        values |= {"vector": literal(await query_vector(tenant, wanted.query)), "model": model_key(tenant)}
        order = (
            f"(SELECT embedding <#> :vector FROM {table}_vector WHERE {table}_id = id AND model = :model), id"
        )
    elif wanted.cursor:
        moment, last = read_cursor(tenant.keys, table, wanted.cursor)
        values |= {"moment": datetime.fromisoformat(moment), "last": UUID(last)}
        conditions.append(f"({column}, id) {beyond} (:moment, :last)")
    async with tenant.transaction() as db:
        rows = await db.all(
            f"SELECT * FROM {table} WHERE {' AND '.join(conditions)} ORDER BY {order} LIMIT :limit",
            limit=limit + 1,
            **values,
        )
    page, more = list(rows[:limit]), len(rows) > limit and not wanted.query
    return page, write_cursor(tenant.keys, table, [getattr(page[-1], column), page[-1].id]) if more else None
