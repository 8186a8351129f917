"""The tenant's AGE graph: projecting the tables into it, asking it, and erasing it.

The graph knows nothing of the trash or of a key's spaces, so callers check its ids against the tables.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from thoughtkeep.core.store.database import Db, direct_connection
from thoughtkeep.core.tenant import Tenant

Question = Literal["relates_to", "related_from", "mentioned_by", "involved_in"]

_AT_ONCE = 1_000

_PROJECT = """
WITH mentions AS (SELECT * FROM mention WHERE thought_id = ANY(:ids)),
     events AS (SELECT * FROM event WHERE thought_id = ANY(:ids)),
     relations AS (SELECT * FROM entity_relation WHERE thought_id = ANY(:ids)),
     links AS (SELECT * FROM thought_link WHERE thought_id = ANY(:ids))
SELECT graph.project(:ids, jsonb_strip_nulls(jsonb_build_object(
    'Thought', (SELECT jsonb_agg(jsonb_build_object('id', id)) FROM (
        SELECT id FROM thought WHERE id = ANY(:ids) UNION SELECT neighbour_id FROM links) kept),
    'Entity', (SELECT jsonb_agg(jsonb_build_object('id', entity_id)) FROM (
        SELECT entity_id FROM mentions
        UNION SELECT source_id FROM relations UNION SELECT target_id FROM relations) named),
    'Event', (SELECT jsonb_agg(jsonb_build_object(
        'id', id, 'since', extract(epoch FROM starts_at)::bigint, 'until', extract(epoch FROM ends_at)::bigint
        )) FROM events),
    'MENTIONS', (SELECT jsonb_agg(jsonb_build_array(thought_id, entity_id)) FROM mentions),
    'OCCURS_IN', (SELECT jsonb_agg(jsonb_build_array(id, thought_id)) FROM events),
    'INVOLVES', (SELECT jsonb_agg(jsonb_build_array(e.id, m.entity_id))
        FROM events e JOIN mentions m ON m.thought_id = e.thought_id AND m.alias_key = ANY(e.alias_keys)),
    'ENTITY_RELATES', (SELECT jsonb_agg(
        jsonb_build_array(source_id, target_id, jsonb_build_object('id', thought_id))) FROM relations),
    'RELATES_TO', (SELECT jsonb_agg(jsonb_build_array(thought_id, neighbour_id)) FROM links)
)))
"""


async def lock_entities(db: Db) -> None:
    """One lock for a tenant's entities and graph, held until the transaction ends. Lock thoughts first."""
    await db.run("SELECT lock_entities(current_tenant())")


async def project(db: Db, thought_ids: Sequence[UUID]) -> None:
    """Make the graph agree with the tables about these thoughts, which may have been purged."""
    if thought_ids:
        # Taken first, so that what is read from the tables is still true when it is written.
        await lock_entities(db)
        await db.run(_PROJECT, ids=list(thought_ids))


async def clear(db: Db) -> None:
    """Empty the graph, so that it can be projected anew."""
    await lock_entities(db)
    await db.run("SELECT graph.project(NULL, '{}')")


async def drop_purged(tenant: Tenant, thought_ids: list[UUID]) -> None:
    """Take out of the graph those of these thoughts that no longer exist."""
    async with tenant.transaction() as db:
        kept = await db.column("SELECT id FROM thought WHERE id = ANY(:ids)", ids=thought_ids)
        await project(db, list(set(thought_ids).difference(kept)))


async def rebuild_graph(tenant: Tenant) -> int:
    """Make the graph again, and return how many thoughts it holds. Readers see the old one meanwhile."""
    async with tenant.transaction() as db:
        await clear(db)
        ids = await db.column(
            "SELECT thought_id FROM interpretation UNION SELECT id FROM thought WHERE enriched_version > 0"
        )
        for start in range(0, len(ids), _AT_ONCE):
            await project(db, ids[start : start + _AT_ONCE])
    return len(ids)


async def around(db: Db, question: Question, entity_id: UUID) -> list[Any]:
    """Follow one kind of edge from an entity. A relation gives the other entity's id and its thought's."""
    return await db.column(
        "SELECT graph.ask(:question, :arguments)", question=question, arguments={"id": str(entity_id)}
    )


async def thoughts_with_events(db: Db, start: datetime, end: datetime) -> list[UUID]:
    """Return the thoughts that tell of an event in a range, those with the shortest events first."""
    answers = await db.column(
        "SELECT answer FROM graph.ask('events_between', :arguments) answer ORDER BY answer -> 1, answer -> 0",
        arguments={"since": int(start.timestamp()), "until": int(end.timestamp())},
    )
    return list(dict.fromkeys(UUID(thought_id) for thought_id, _ in answers))


async def erase_graph(admin_url: str, user_id: UUID) -> None:
    """Drop a deleted account's graph, if it has one."""
    async with direct_connection(admin_url) as connection:
        await connection.execute("SELECT set_config('app.current_user_id', $1, false)", str(user_id))
        await connection.execute("SELECT graph.erase()")
