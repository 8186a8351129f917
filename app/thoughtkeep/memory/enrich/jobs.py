"""The lanes of tier 2. Each kind has its own, so that a slow step never delays a quicker one."""

from thoughtkeep.core.jobs.kinds import Job, JobKind
from thoughtkeep.memory.enrich.pipeline import enrich_thoughts
from thoughtkeep.memory.enrich.reread import queue_rereading
from thoughtkeep.memory.graph.projection import drop_purged
from thoughtkeep.memory.graph.vectors import embed_derived
from thoughtkeep.memory.index.embed import EMBED, reanalyse
from thoughtkeep.memory.index.vocabulary import learn_words

KINDS = [
    EMBED,
    JobKind(Job.REANALYSE, reanalyse, batch=32),
    JobKind(Job.LEARN_WORDS, learn_words, batch=128, after=(Job.EMBED,)),
    JobKind(Job.ENRICH, enrich_thoughts, batch=32, after=(Job.CONCLUDE,), yields_to=Job.CONCLUDE),
    JobKind(Job.REREAD, queue_rereading, after=(Job.REINDEX,), whole_tenant=True),
    JobKind(
        Job.EMBED_DERIVED,
        embed_derived,
        after=(Job.ENRICH, Job.IMPROVE),
        whole_tenant=True,
        yields_to=Job.ENRICH,
    ),
    JobKind(Job.DROP_PURGED, drop_purged, batch=500, after=(Job.CHANGED,)),
]
