"""Keeping the graph and its vectors in step with enrichment and with purges."""

from thoughtkeep.core.jobs.kinds import Job, JobKind
from thoughtkeep.memory.graph.projection import drop_purged
from thoughtkeep.memory.graph.vectors import embed_derived

KINDS = [
    JobKind(
        Job.EMBED_DERIVED,
        embed_derived,
        after=(Job.ENRICH, Job.IMPROVE),
        whole_tenant=True,
        yields_to=Job.ENRICH,
    ),
    JobKind(Job.DROP_PURGED, drop_purged, batch=500, after=(Job.CHANGED,)),
]
