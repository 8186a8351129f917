"""Indexing thoughts, and again when the analyser, the language or the embedding model changes."""

from datetime import timedelta
from uuid import UUID

from thoughtkeep.core.jobs.kinds import Job, JobKind, ServerJobKind
from thoughtkeep.core.jobs.queue import Priority, enqueue
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.language.words import analyser_name
from thoughtkeep.memory.index.embed import embed_thoughts, embed_waiting, reanalyse
from thoughtkeep.memory.index.gists import gists_of
from thoughtkeep.memory.index.vacuum import vacuum_vectors
from thoughtkeep.memory.index.vectors import model_key
from thoughtkeep.memory.index.vocabulary import learn_words
from thoughtkeep.memory.thoughts.progress import mark_undone

LOOK_AGAIN_AFTER = timedelta(minutes=5)
"""For the gist model, when it could not be had."""


async def queue_stale(tenant: Tenant, _: list[UUID]) -> None:
    """Queue each thought whose terms, vectors or gists were made another way, newest first.

    Marking it as not embedded shows it in the status, and keeps a second check from queueing it twice.
    """
    async with tenant.transaction() as db:
        stale = await db.column(
            """
            SELECT id FROM thought WHERE embedded_version = version AND id = ANY(ARRAY(
                SELECT thought_id FROM document WHERE analyser <> :analyser
                UNION SELECT thought_id FROM passage WHERE model <> :model
            )) ORDER BY captured_at DESC
            """,
            analyser=analyser_name(tenant.language),
            model=model_key(tenant),
        )
        await mark_undone(db, "embedded_version", stale)
        await enqueue(db, Job.EMBED, stale, priority=Priority.BULK)
        gists, models = gists_of(tenant), tenant.runtime.models
        if gists and not (models.loading(tenant.language) or models.gist_model(tenant.language)):
            await enqueue(db, Job.REINDEX, priority=Priority.BULK, delay=LOOK_AGAIN_AFTER)
        elif gists:
            unread = await db.column(
                """
                SELECT id FROM thought t WHERE embedded_version = version
                    AND NOT EXISTS (SELECT FROM gist WHERE thought_id = t.id AND model = :model)
                    AND NOT EXISTS (SELECT FROM job WHERE kind = :kind AND subject = t.id)
                ORDER BY captured_at DESC
                """,
                model=gists.model,
                kind=Job.CONCLUDE,
            )
            await enqueue(db, Job.CONCLUDE, unread, priority=Priority.BULK)


async def refresh(tenant: Tenant, thought_ids: list[UUID]) -> None:
    """Index thoughts whose glosses changed. Enrichment makes glosses, so it must not follow this kind."""
    await reanalyse(tenant, thought_ids)
    await embed_thoughts(tenant, thought_ids)


async def on_start(runtime: Runtime) -> None:
    """A start may bring another analyser or model, so have every account checked."""
    async with runtime.database.shared() as db:
        user_ids = await db.column("SELECT id FROM list_accounts()")
    for user_id in user_ids:
        async with runtime.database.transaction(user_id) as db:
            await enqueue(db, Job.REINDEX, priority=Priority.BULK)


KINDS: list[JobKind | ServerJobKind] = [
    JobKind(Job.EMBED, embed_waiting, batch=128, yields_to=Job.IMPORT),
    JobKind(Job.REANALYSE, reanalyse, batch=32),
    JobKind(Job.LEARN_WORDS, learn_words, batch=128, after=(Job.EMBED,), yields_to=Job.EMBED),
    JobKind(Job.REINDEX, queue_stale),
    JobKind(Job.REFRESH_INDEX, refresh, batch=32),
    ServerJobKind(Job.VACUUM_VECTORS, vacuum_vectors),
]
