"""Enriching thoughts: by local methods at once, and then by an LLM, in a lane of its own, if there is one."""

from collections.abc import Awaitable, Callable, Sequence
from uuid import UUID

from thoughtkeep.core.jobs.kinds import Futile, Job, NotYet
from thoughtkeep.core.jobs.queue import Priority, enqueue
from thoughtkeep.core.llm.connection import Recurring
from thoughtkeep.core.llm.gateway import LlmError, Purpose, available
from thoughtkeep.core.llm.ledger import CapReached
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.enrich.analysis import Reader, analyse_all, anchors_of
from thoughtkeep.memory.enrich.improve import Conclusions, ask_about, new_relation_types
from thoughtkeep.memory.enrich.record import Finding, record
from thoughtkeep.memory.enrich.reread import reread_events
from thoughtkeep.memory.enrich.subjects import Subject, load_subjects
from thoughtkeep.memory.graph.links import closeness_for
from thoughtkeep.memory.index.embed import WAIT_WHILE_LOADING
from thoughtkeep.memory.index.vectors import nearest_thoughts
from thoughtkeep.memory.ontology.edit import Definition, store_kind
from thoughtkeep.memory.ontology.kinds import Ontology, load_ontology
from thoughtkeep.memory.thoughts.progress import mark_done


async def enrich_thoughts(tenant: Tenant, thought_ids: list[UUID]) -> None:
    """Classify, extract and link by local methods, and queue the thoughts that an LLM is to improve."""
    await reread_events(tenant, thought_ids)
    findings, _ = await _find(tenant, thought_ids)
    anchors, closeness = await _anchors(tenant, findings), await closeness_for(tenant)
    has_llm = await available(tenant, Purpose.ENRICH)
    async with tenant.transaction() as db:
        written = set(await record(db, tenant, findings, anchors, closeness, "local"))
        waiting = [each.subject for each in findings if has_llm and each.subject.wants_llm]
        done = written - {subject.id for subject in waiting}
        versions = {each.subject.id: each.subject.version for each in findings if each.subject.id in done}
        await mark_done(db, "enriched_version", versions)
        for priority, imported in ((Priority.LIVE, False), (Priority.BULK, True)):
            await enqueue(
                db, Job.IMPROVE, [each.id for each in waiting if each.imported == imported], priority=priority
            )


async def improve_thoughts(
    tenant: Tenant,
    thought_ids: list[UUID],
    keep: Callable[[Db, Tenant, Subject, Conclusions], Awaitable[None]],
) -> None:
    """Have the LLM improve the local result. If it fails, that result stays."""
    findings, ontology = await _find(tenant, thought_ids)
    for finding in findings:
        try:
            asked = await ask_about(tenant, finding.subject, finding.analysis, finding.nearest, ontology)
        except CapReached:
            asked = None
        except LlmError as error:
            await _note_failure(tenant, finding.subject)
            if isinstance(error, Recurring):
                raise Futile(error.code) from error
            raise
        anchors, closeness = await _anchors(tenant, [finding]), await closeness_for(tenant)
        async with tenant.transaction() as db:
            if await record(db, tenant, [finding], anchors, closeness, "llm" if asked else "local"):
                await mark_done(db, "enriched_version", {finding.subject.id: finding.subject.version})
                if asked:
                    await keep(db, tenant, finding.subject, asked)
                for name in new_relation_types(finding.analysis, ontology):
                    await store_kind(db, tenant, "relation_type", name, Definition(), made_by="llm")


async def _find(tenant: Tenant, thought_ids: Sequence[UUID]) -> tuple[list[Finding], Ontology]:
    models = tenant.runtime.models
    gist = models.gist_model(tenant.language)
    if None in (models.tagger(), gist) and models.loading(tenant.language):
        raise NotYet(WAIT_WHILE_LOADING)
    async with tenant.transaction() as db:
        subjects = await load_subjects(db, tenant, thought_ids)
        ontology = await load_ontology(db, tenant)
        nearest = await nearest_thoughts(db, tenant, [subject.id for subject in subjects])
    reader = Reader(tenant.timezone, tenant.language, ontology.categories, models.tagger(), gist)
    analyses = await tenant.runtime.in_background(analyse_all, [each.source for each in subjects], reader)
    findings = [
        Finding(subject, analysis, nearest.get(subject.id, []))
        for subject, analysis in zip(subjects, analyses, strict=True)
    ]
    return findings, ontology


async def _anchors(tenant: Tenant, findings: Sequence[Finding]) -> list[int]:
    return await tenant.runtime.in_background(anchors_of, tenant, [each.analysis for each in findings])


async def _note_failure(tenant: Tenant, subject: Subject) -> None:
    """The local result now counts as the thought's enrichment, so that a dead provider makes no backlog."""
    async with tenant.transaction() as db:
        if await mark_done(db, "enriched_version", {subject.id: subject.version}):
            await db.run("UPDATE interpretation SET llm_failed = true WHERE thought_id = :id", id=subject.id)
