"""The job that draws conclusions from a thought. It comes between embedding and enrichment."""

from functools import partial
from uuid import UUID

from thoughtkeep.core.jobs.kinds import Job, JobKind, NotYet
from thoughtkeep.core.jobs.queue import Priority, enqueue
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.enrich.pipeline import improve_thoughts
from thoughtkeep.memory.facts.edits import follow_edits
from thoughtkeep.memory.facts.llm import keep_conclusions
from thoughtkeep.memory.facts.noting import note_facts
from thoughtkeep.memory.facts.successions import link_thoughts
from thoughtkeep.memory.index.gists import gists_of, make_gists
from thoughtkeep.memory.index.jobs import LOOK_AGAIN_AFTER

WAIT_WHILE_LOADING = 1


async def conclude(tenant: Tenant, thought_ids: list[UUID]) -> None:
    """A model that cannot be had holds up nothing: the thoughts are taken up again later."""
    models = tenant.runtime.models
    loading = models.loading(tenant.language)  # Asked first, since the model may arrive at any moment.
    gists, model = gists_of(tenant), models.gist_model(tenant.language)
    await follow_edits(tenant, model, thought_ids)
    if gists and model:
        await make_gists(tenant, model, gists, thought_ids)
        await link_thoughts(tenant, model, gists, thought_ids)
        await note_facts(tenant, model, gists, thought_ids)
    elif gists and loading:
        raise NotYet(WAIT_WHILE_LOADING)
    elif gists:
        async with tenant.transaction() as db:
            await enqueue(db, Job.REINDEX, priority=Priority.BULK, delay=LOOK_AGAIN_AFTER)


KINDS = [
    JobKind(Job.CONCLUDE, conclude, batch=64, after=(Job.EMBED,), yields_to=Job.EMBED),
    # One call to the LLM serves enrichment and the conclusions.
    JobKind(Job.IMPROVE, partial(improve_thoughts, keep=keep_conclusions)),
]
