"""The import job."""

from thoughtkeep.jobs.kinds import JobKind
from thoughtkeep.transfer.run import run_imports

KINDS = [JobKind("import", run_imports)]
