"""Reading again what older rules read. It asks no LLM, and keeps what one has said."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import UUID, uuid5

from thoughtkeep.core.jobs.kinds import Job
from thoughtkeep.core.jobs.queue import Priority, enqueue
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.language.dates import DatePhrase
from thoughtkeep.memory.enrich.analysis import Reader, analyse_all
from thoughtkeep.memory.enrich.happenings import Happening
from thoughtkeep.memory.enrich.readings import load_readings
from thoughtkeep.memory.enrich.record import RULES, Finding, still_current
from thoughtkeep.memory.enrich.subjects import load_subjects
from thoughtkeep.memory.graph import projection
from thoughtkeep.memory.graph.derived import NewEvent, clear_events, store_events
from thoughtkeep.memory.graph.entities import entities_of
from thoughtkeep.memory.graph.events import Event, events_of, keep_halves
from thoughtkeep.memory.graph.names.found import name_key

_STALE = """
    SELECT t.id FROM interpretation i JOIN thought t ON (t.id, t.version) = (i.thought_id, i.version)
    WHERE i.rules < :rules AND t.enriched_version >= t.version
"""


async def queue_rereading(tenant: Tenant, _: list[UUID]) -> None:
    """Queue them newest first, but for those that are on their way to enrichment anyway."""
    async with tenant.transaction() as db:
        stale = await db.column(
            f"""{_STALE} AND NOT EXISTS (SELECT FROM job WHERE subject = t.id AND kind = ANY(:kinds))
            ORDER BY t.captured_at DESC""",
            rules=RULES,
            kinds=[Job.EMBED, Job.CONCLUDE, Job.ENRICH],
        )
        await enqueue(db, Job.ENRICH, stale, priority=Priority.BULK)


async def reread_events(tenant: Tenant, thought_ids: Sequence[UUID]) -> None:
    """Of those that an LLM has read, which enrichment passes over, count only the days again."""
    async with tenant.transaction() as db:
        stale = await db.column(
            f"{_STALE} AND i.source = 'llm' AND i.thought_id = ANY(:ids)", rules=RULES, ids=list(thought_ids)
        )
        if not stale:
            return
        subjects = await load_subjects(db, tenant, stale, read_by_llm=True)
    reader = Reader(tenant.timezone, tenant.language, {}, None)
    analyses = await tenant.runtime.in_background(analyse_all, [each.source for each in subjects], reader)
    findings = [Finding(*each, []) for each in zip(subjects, analyses, strict=True)]
    async with tenant.transaction() as db:
        await _replace_events(db, tenant, await still_current(db, findings))


async def _replace_events(db: Db, tenant: Tenant, findings: Sequence[Finding]) -> None:
    ids = [each.subject.id for each in findings]
    await projection.lock_entities(db)
    former, entities = await events_of(db, tenant, ids), await entities_of(db, tenant, ids)
    readings = await load_readings(db, tenant, ids)
    events = []
    for finding in findings:
        subject = finding.subject
        keys = {name_key(name) for each in entities[subject.id] for name in (each.label, *each.aliases)}
        for number, event in enumerate(_merged(finding, former[subject.id], readings[subject.id].one_liner)):
            names = {key for key in keys if f" {key} " in f" {name_key(event.label)} "}
            event_id = uuid5(subject.id, str(number))
            events.append(
                NewEvent(event_id, subject.id, subject.space_id, event.kind, event.when, event.label, names)
            )
    await clear_events(db, ids)
    await store_events(db, tenant, events)
    await keep_halves(db, ids)
    await db.run(
        "UPDATE interpretation SET rules = :rules WHERE thought_id = ANY(:ids)", rules=RULES, ids=ids
    )
    await projection.project(db, ids)


def _merged(finding: Finding, former: Sequence[Event], one_liner: str) -> list[Happening]:
    """The rules' events with the LLM's kinds, and those that only it found, which bear its one-liner."""
    kinds = {each.start.date(): each.kind for each in former}
    found = [
        replace(each, kind=kinds.get(each.when.start.date(), each.kind)) for each in finding.analysis.events
    ]
    days = {each.when.start.date() for each in found}
    return found + [
        Happening(each.kind, DatePhrase("", (0, 0), each.start, each.end, each.precision), each.label, (0, 0))
        for each in former
        if each.label == one_liner
        and one_liner != finding.analysis.reading.one_liner
        and each.start.date() not in days
    ]
