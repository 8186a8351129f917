"""`changed` does nothing itself: the features above follow it, to learn of edits, trash and purges."""

from uuid import UUID

from thoughtkeep.core.jobs.kinds import Job, JobKind
from thoughtkeep.core.tenant import Tenant


async def _pass_on(tenant: Tenant, thought_ids: list[UUID]) -> None:
    """The worker enqueues the followers when this returns."""


KINDS = [JobKind(Job.CHANGED, _pass_on, batch=500)]
