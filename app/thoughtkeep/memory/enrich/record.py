"""Writing what was found about a batch of thoughts, in one short transaction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal
from uuid import UUID, uuid5

from thoughtkeep.core.store import graph
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.enrich.analysis import Analysis, names_of
from thoughtkeep.memory.enrich.subjects import Subject
from thoughtkeep.memory.graph import mentions
from thoughtkeep.memory.graph.links import Closeness, store_links
from thoughtkeep.memory.graph.mentions import Mention, alias_key
from thoughtkeep.memory.graph.names.found import name_key
from thoughtkeep.memory.index.glosses import set_glosses
from thoughtkeep.memory.index.vectors import Neighbour
from thoughtkeep.memory.thoughts.labels import set_categories

Author = Literal["local", "llm"]


@dataclass(frozen=True, slots=True)
class Finding:
    """A thought, what was made of it, and the thoughts nearest to it."""

    subject: Subject
    analysis: Analysis
    nearest: Sequence[Neighbour]


async def record(
    db: Db,
    tenant: Tenant,
    findings: Sequence[Finding],
    anchors: Sequence[int],
    closeness: Closeness,
    author: Author,
) -> list[UUID]:
    """Replace what is derived from these thoughts, and return those that were still as they were read."""
    findings = await _still_current(db, findings)
    ids = [each.subject.id for each in findings]
    if not ids:
        return []
    await db.run("SELECT lock_entities(current_tenant())")
    redone = await db.column(
        """
        WITH events AS (DELETE FROM event WHERE thought_id = ANY(:ids)),
             relations AS (DELETE FROM entity_relation WHERE thought_id = ANY(:ids)),
             links AS (DELETE FROM thought_link WHERE thought_id = ANY(:ids))
        DELETE FROM interpretation WHERE thought_id = ANY(:ids) RETURNING thought_id
        """,
        ids=ids,
    )
    mentioned = await _store_mentions(db, tenant, findings, anchors)
    await _store_relations(db, tenant, findings, mentioned)
    await db.insert_many(
        "event", [row for each in findings for row in _event_rows(tenant, each, mentioned[each.subject.id])]
    )
    await _store_readings(db, tenant, findings, author, set(redone))
    await set_categories(
        db, tenant, {each.subject.id: c for each in findings if (c := each.analysis.category)}
    )
    await store_links(
        db,
        {each.subject.id: each.nearest for each in findings},
        {each.subject.id: each.analysis.links for each in findings},
        closeness,
    )
    await graph.project(db, ids)
    return ids


async def _still_current(db: Db, findings: Sequence[Finding]) -> list[Finding]:
    """Lock the thoughts, and leave out those edited or purged meanwhile. An edit queues a job of its own."""
    rows = await db.all(
        "SELECT id, version, captured_at FROM thought WHERE id = ANY(:ids) ORDER BY id FOR NO KEY UPDATE",
        ids=[each.subject.id for each in findings],
    )
    current = {tuple(row) for row in rows}
    return [
        each
        for each in findings
        if (each.subject.id, each.subject.version, each.subject.source.captured_at) in current
    ]


async def _store_mentions(
    db: Db, tenant: Tenant, findings: Sequence[Finding], anchors: Sequence[int]
) -> dict[UUID, list[Mention]]:
    registers = await mentions.load_registers(db, tenant, anchors)
    dismissed = {tuple(row) for row in await db.all("SELECT space_id, alias_key FROM dismissed_name")}
    ordinary = mentions.ordinary_words(tenant)

    def resolve(finding: Finding) -> list[Mention]:
        space_id = finding.subject.space_id
        register = registers[space_id]
        names = [
            name
            for name in names_of(finding.analysis, register, ordinary)
            if not dismissed
            or (space_id, alias_key(tenant, name_key(name.label))) not in dismissed
            or register.bearers(name_key(name.label))
        ]
        return mentions.resolve(names, register, finding.analysis.types)

    mentioned = await tenant.runtime.in_background(
        lambda: {each.subject.id: resolve(each) for each in findings}
    )
    rows = [
        (thought_id, entity_id, key)
        for thought_id, found in mentioned.items()
        for entity_id, key in mentions.fullest_keys(found).items()
    ]
    await mentions.store_entities(db, tenant, registers, {(entity_id, key) for _, entity_id, key in rows})
    # Old mentions go only once the new are in, so that an entity which both have keeps its id.
    await db.run(
        """
        WITH fresh (thought_id, entity_id, alias_key) AS (
            SELECT * FROM unnest(:thoughts::uuid[], :entities::uuid[], :keys::bigint[])
        ), stale AS (
            DELETE FROM mention WHERE thought_id = ANY(:ids)
            AND (thought_id, entity_id) NOT IN (SELECT thought_id, entity_id FROM fresh)
        )
        INSERT INTO mention AS m (thought_id, entity_id, alias_key) SELECT * FROM fresh
        ON CONFLICT (user_id, thought_id, entity_id) DO UPDATE SET alias_key = excluded.alias_key
        WHERE m.alias_key <> excluded.alias_key
        """,
        ids=list(mentioned),
        thoughts=[thought_id for thought_id, _, _ in rows],
        entities=[entity_id for _, entity_id, _ in rows],
        keys=[alias_key(tenant, key) for _, _, key in rows],
    )
    return mentioned


async def _store_relations(
    db: Db, tenant: Tenant, findings: Sequence[Finding], mentioned: Mapping[UUID, list[Mention]]
) -> None:
    rows = []
    for finding in findings:
        thought_id = finding.subject.id
        for (source, target), type_ in mentions.related_pairs(
            mentioned[thought_id], finding.analysis.relations
        ).items():
            rows.append(
                {
                    "thought_id": thought_id,
                    "source_id": source,
                    "target_id": target,
                    "type": type_ and tenant.keys.seal(type_, "entity_relation.type", thought_id),
                    "type_key": type_ and tenant.keys.blind("relation_type", type_),
                }
            )
    await db.insert_many("entity_relation", rows)


def _event_rows(tenant: Tenant, finding: Finding, found: Sequence[Mention]) -> list[dict[str, Any]]:
    subject, keys, rows = finding.subject, mentions.fullest_keys(found), []
    for number, event in enumerate(finding.analysis.events):
        # The same id each time, so that a calendar sees an edit as a change and not as a new event.
        event_id = uuid5(subject.id, str(number))
        involved = {keys[each.entity.id] for each in found if event.span[0] <= each.start < event.span[1]}
        rows.append(
            {
                "id": event_id,
                "thought_id": subject.id,
                "space_id": subject.space_id,
                "kind": event.kind,
                "starts_at": event.when.start,
                "ends_at": event.when.end,
                "precision": event.when.precision,
                "all_day": event.when.precision != "exact",
                "timezone": tenant.timezone.key,
                "alias_keys": [alias_key(tenant, key) for key in involved],
                "label": tenant.keys.seal(event.label, "event.label", event_id),
            }
        )
    return rows


async def _store_readings(
    db: Db, tenant: Tenant, findings: Sequence[Finding], author: Author, redone: set[UUID]
) -> None:
    rows = []
    for finding in findings:
        subject, reading = finding.subject, finding.analysis.reading
        rows.append(
            {
                "thought_id": subject.id,
                "version": subject.version,
                "reading": tenant.keys.seal_json(reading, "interpretation.reading", subject.id),
                "parts": len(reading.parts),
                "source": author,
            }
        )
        # A local one-liner holds only words that are indexed already.
        written = [reading.one_liner, reading.summary, reading.hint] if author == "llm" else []
        glosses = [text for text in written if text and text not in subject.source.text]
        glosses += (part.text for part in reading.parts)
        if glosses or subject.id in redone:
            await set_glosses(db, tenant, subject.id, subject.version, glosses)
    await db.insert_many("interpretation", rows)
