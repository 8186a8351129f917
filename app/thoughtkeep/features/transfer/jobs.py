"""The import job."""

from thoughtkeep.core.jobs.kinds import JobKind
from thoughtkeep.features.transfer.run import run_imports

KINDS = [JobKind("import", run_imports)]
