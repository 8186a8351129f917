"""Writing what was found about a batch of thoughts, in one short transaction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal
from uuid import UUID, uuid5

from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.enrich.analysis import Analysis, names_of
from thoughtkeep.memory.enrich.subjects import Subject
from thoughtkeep.memory.graph import mentions, projection
from thoughtkeep.memory.graph.derived import (
    NewEvent,
    clear_derived,
    store_events,
    store_mentions,
    store_relations,
)
from thoughtkeep.memory.graph.events import keep_halves
from thoughtkeep.memory.graph.links import Closeness, store_links
from thoughtkeep.memory.graph.mentions import Mention, alias_key
from thoughtkeep.memory.graph.names.found import name_key
from thoughtkeep.memory.graph.projection import lock_entities
from thoughtkeep.memory.index.glosses import set_glosses
from thoughtkeep.memory.index.vectors import Neighbour
from thoughtkeep.memory.thoughts.labels import set_categories

Author = Literal["local", "llm"]

RULES = 1
"""Raise this when dates or categories come out otherwise, and stored thoughts are read again."""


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
    findings = await still_current(db, findings)
    ids = [each.subject.id for each in findings]
    if not ids:
        return []
    await lock_entities(db)
    await clear_derived(db, ids)
    redone = await db.all(
        "DELETE FROM interpretation WHERE thought_id = ANY(:ids) RETURNING thought_id, version, llm_failed",
        ids=ids,
    )
    mentioned = await _store_mentions(db, tenant, findings, anchors)
    await store_relations(
        db,
        tenant,
        {
            each.subject.id: mentions.related_pairs(mentioned[each.subject.id], each.analysis.relations)
            for each in findings
        },
    )
    await store_events(
        db, tenant, [event for each in findings for event in _events(each, mentioned[each.subject.id])]
    )
    await keep_halves(db, ids)
    await _store_readings(db, tenant, findings, author, {row.thought_id: row for row in redone})
    await set_categories(
        db, tenant, {each.subject.id: c for each in findings if (c := each.analysis.category)}
    )
    await store_links(
        db,
        {each.subject.id: each.nearest for each in findings},
        {each.subject.id: each.analysis.links for each in findings},
        closeness,
    )
    await projection.project(db, ids)
    return ids


async def still_current(db: Db, findings: Sequence[Finding]) -> list[Finding]:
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
    before = await mentions.mentioned_by(db, [each.subject.id for each in findings])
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
        clues = mentions.clues_of(tenant, finding.analysis.prose, names, before[finding.subject.id])
        return mentions.resolve(names, register, finding.analysis.types, clues)

    mentioned = await tenant.runtime.in_background(
        lambda: {each.subject.id: resolve(each) for each in findings}
    )
    await store_mentions(db, tenant, registers, mentioned)
    return mentioned


def _events(finding: Finding, found: Sequence[Mention]) -> list[NewEvent]:
    subject, keys = finding.subject, mentions.fullest_keys(found)
    return [
        NewEvent(
            # The same id each time, so that a calendar sees an edit as a change and not as a new event.
            uuid5(subject.id, str(number)),
            subject.id,
            subject.space_id,
            event.kind,
            event.when,
            event.label,
            {keys[each.entity.id] for each in found if event.span[0] <= each.start < event.span[1]},
        )
        for number, event in enumerate(finding.analysis.events)
    ]


async def _store_readings(
    db: Db, tenant: Tenant, findings: Sequence[Finding], author: Author, redone: Mapping[UUID, Row]
) -> None:
    rows = []
    for finding in findings:
        subject, reading = finding.subject, finding.analysis.reading
        former = redone.get(subject.id)
        # Reading it again locally does not make up for the LLM, whose turn is still to come.
        owed = bool(former and former.llm_failed and former.version == subject.version and author == "local")
        rows.append(
            {
                "thought_id": subject.id,
                "version": subject.version,
                "reading": tenant.keys.seal_json(reading, "interpretation.reading", subject.id),
                "parts": len(reading.parts),
                "source": author,
                "llm_failed": owed,
                "rules": RULES,
            }
        )
        # A local one-liner holds only words that are indexed already.
        written = [reading.one_liner, reading.summary, reading.hint] if author == "llm" else []
        glosses = [text for text in written if text and text not in subject.source.text]
        glosses += (part.text for part in reading.parts)
        if glosses or subject.id in redone:
            await set_glosses(db, tenant, subject.id, subject.version, glosses)
    await db.insert_many("interpretation", rows)
