"""The job that reads files."""

from thoughtkeep.core.jobs.kinds import Job, JobKind
from thoughtkeep.features.files.reading import read_files

# An account has two lanes, so the third reader is always free for somebody else.
KINDS = [JobKind(Job.READ_FILE, read_files, concurrency=3)]
