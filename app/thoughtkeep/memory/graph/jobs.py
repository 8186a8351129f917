"""Keeping the graph and its vectors in step with enrichment and with purges."""

from thoughtkeep.core.jobs.kinds import Job, JobKind
from thoughtkeep.memory.graph.projection import drop_purged
from thoughtkeep.memory.graph.vectors import embed_derived, queue_unembedded

KINDS = [
    JobKind(Job.EMBED_DERIVED, embed_derived, batch=128, yields_to=Job.ENRICH),
    JobKind(Job.REINDEX_DERIVED, queue_unembedded, after=(Job.REINDEX,), whole_tenant=True),
    JobKind(Job.DROP_PURGED, drop_purged, batch=500, after=(Job.CHANGED,)),
]
