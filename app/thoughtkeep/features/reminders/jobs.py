"""The job that pg_cron enqueues for an account with a reminder due."""

from thoughtkeep.core.jobs.kinds import Job, JobKind
from thoughtkeep.features.reminders.send import send_due

KINDS = [JobKind(Job.REMIND, lambda tenant, _subjects: send_due(tenant))]
