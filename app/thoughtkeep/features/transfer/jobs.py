"""The import job."""

from thoughtkeep.core.jobs.kinds import Job, JobKind
from thoughtkeep.features.transfer.run import run_imports

KINDS = [JobKind(Job.IMPORT, run_imports)]
