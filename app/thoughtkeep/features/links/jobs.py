"""The job that fetches pages."""

from thoughtkeep.core.jobs.kinds import Job, JobKind
from thoughtkeep.features.links.fetching import fetch_links

# It mostly waits for another server. An account has one lane of it, and so holds up no other.
KINDS = [JobKind(Job.FETCH_LINK, fetch_links, concurrency=16)]
