"""The lanes of tier 2. Each kind has its own, so that a slow step never delays a quicker one."""

from datetime import timedelta

from thoughtkeep.enrich.embed import EMBED
from thoughtkeep.enrich.pipeline import enrich_thoughts, improve_thoughts
from thoughtkeep.enrich.projection import drop_purged
from thoughtkeep.enrich.vectors import embed_derived
from thoughtkeep.jobs.kinds import JobKind

KINDS = [
    EMBED,
    JobKind("enrich", enrich_thoughts, batch=32, after=("embed",), yields_to="embed"),
    JobKind("improve", improve_thoughts),
    JobKind("embed_derived", embed_derived, after=("enrich", "improve"), debounce=timedelta(seconds=1)),
    JobKind("drop_purged", drop_purged, batch=500, after=("changed",)),
]
