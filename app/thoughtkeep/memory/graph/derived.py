"""Writing what enrichment found in thoughts. The caller holds `lock_entities`, and then projects."""

from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple
from uuid import UUID

from pydantic_core import to_jsonable_python

from thoughtkeep.core.jobs.kinds import Job
from thoughtkeep.core.jobs.queue import Priority, enqueue
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.language.dates import DatePhrase
from thoughtkeep.memory.graph.events import EventKind
from thoughtkeep.memory.graph.mentions import Mention, alias_key, fullest_keys, store_entities
from thoughtkeep.memory.graph.names.found import name_key
from thoughtkeep.memory.graph.names.known import Register


class NewEvent(NamedTuple):
    id: UUID
    thought_id: UUID
    space_id: UUID
    kind: EventKind
    when: DatePhrase
    label: str
    names: Set[str]
    """The keys of the names that it involves."""


async def clear_derived(db: Db, thought_ids: Sequence[UUID]) -> None:
    """Delete these thoughts' events, relations and links."""
    await db.run(
        """
        WITH events AS (DELETE FROM event WHERE thought_id = ANY(:ids)),
             relations AS (DELETE FROM entity_relation WHERE thought_id = ANY(:ids))
        DELETE FROM thought_link WHERE thought_id = ANY(:ids)
        """,
        ids=list(thought_ids),
    )


async def clear_events(db: Db, thought_ids: Sequence[UUID]) -> None:
    await db.run("DELETE FROM event WHERE thought_id = ANY(:ids)", ids=list(thought_ids))


async def store_mentions(
    db: Db, tenant: Tenant, registers: Mapping[UUID, Register], mentioned: Mapping[UUID, Sequence[Mention]]
) -> None:
    rows = [
        (thought_id, entity_id, key)
        for thought_id, found in mentioned.items()
        for entity_id, key in fullest_keys(found).items()
    ]
    ties = {
        (thought_id, each.entity.id): each.tie.key
        for thought_id, found in mentioned.items()
        for each in found
        if each.tie
    }
    await store_entities(db, tenant, registers, {(entity_id, key) for _, entity_id, key in rows})
    # Old mentions go only once the new are in, so that an entity which both have keeps its id.
    await db.run(
        """
        WITH fresh (thought_id, entity_id, alias_key, tie_key) AS (
            SELECT * FROM unnest(:thoughts::uuid[], :entities::uuid[], :keys::bigint[], :ties::bigint[])
        ), stale AS (
            DELETE FROM mention WHERE thought_id = ANY(:ids)
            AND (thought_id, entity_id) NOT IN (SELECT thought_id, entity_id FROM fresh)
        )
        INSERT INTO mention AS m (thought_id, entity_id, alias_key, tie_key) SELECT * FROM fresh
        ON CONFLICT (user_id, thought_id, entity_id)
        DO UPDATE SET alias_key = excluded.alias_key, tie_key = excluded.tie_key
        WHERE (m.alias_key, m.tie_key) IS DISTINCT FROM (excluded.alias_key, excluded.tie_key)
        """,
        ids=list(mentioned),
        thoughts=[thought_id for thought_id, _, _ in rows],
        entities=[entity_id for _, entity_id, _ in rows],
        keys=[alias_key(tenant, key) for _, _, key in rows],
        ties=[ties.get((thought_id, entity_id)) for thought_id, entity_id, _ in rows],
    )
    await _revisit_namesakes(db, tenant, registers)


async def _revisit_namesakes(db: Db, tenant: Tenant, registers: Mapping[UUID, Register]) -> None:
    """Once "my partner Sam" turns up, each bare "Sam" that went to Sam Okoro is read again."""
    for register in registers.values():
        for entity in register.entities.values():
            if entity.close and (key := name_key(entity.label)) in entity.added and " " not in key:
                others = [each.id for each in register.bearers(key) if not each.close]
                taken = await db.column(
                    "SELECT thought_id FROM mention"
                    " WHERE entity_id = ANY(:ids) AND alias_key = :key AND tie_key IS NULL",
                    ids=others,
                    key=alias_key(tenant, key),
                )
                await enqueue(db, Job.ENRICH, taken, priority=Priority.BULK)


async def store_relations(
    db: Db, tenant: Tenant, relations: Mapping[UUID, Mapping[tuple[UUID, UUID], str | None]]
) -> None:
    """For each thought, the pairs of entities that it relates, with the relation's type if it has one."""
    rows = [
        {
            "thought_id": thought_id,
            "source_id": source,
            "target_id": target,
            "type": type_ and tenant.keys.seal(type_, "entity_relation.type", thought_id),
            "type_key": type_ and tenant.keys.blind("relation_type", type_),
        }
        for thought_id, pairs in relations.items()
        for (source, target), type_ in pairs.items()
    ]
    await db.insert_many("entity_relation", rows)


async def store_events(db: Db, tenant: Tenant, events: Sequence[NewEvent]) -> None:
    rows = [
        {
            "id": event.id,
            "thought_id": event.thought_id,
            "space_id": event.space_id,
            "kind": event.kind,
            "starts_at": event.when.start,
            "ends_at": event.when.end,
            "precision": event.when.precision,
            "all_day": event.when.precision != "exact",
            "timezone": tenant.timezone.key,
            "repeat": to_jsonable_python(event.when.repeat),
            "other_half": (other := event.when.other_start) and (12 if other > event.when.start else -12),
            "written_at": event.when.written_at,
            "alias_keys": [alias_key(tenant, key) for key in event.names],
            "label": tenant.keys.seal(event.label, "event.label", event.id),
        }
        for event in events
    ]
    await db.insert_many("event", rows)
