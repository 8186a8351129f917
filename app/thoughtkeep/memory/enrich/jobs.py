"""Enriching new thoughts, and reading old ones again when the rules or the language change."""

from thoughtkeep.core.jobs.kinds import Job, JobKind
from thoughtkeep.memory.enrich.pipeline import enrich_thoughts
from thoughtkeep.memory.enrich.reread import queue_rereading

KINDS = [
    # It runs beside the conclusions on later thoughts, so that a model works while the other job writes.
    JobKind(Job.ENRICH, enrich_thoughts, batch=32, after=(Job.CONCLUDE,), yields_to=Job.EMBED),
    JobKind(Job.REREAD, queue_rereading, after=(Job.REINDEX,), whole_tenant=True),
]
