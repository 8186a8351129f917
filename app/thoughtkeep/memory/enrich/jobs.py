"""The lanes of tier 2. Each kind has its own, so that a slow step never delays a quicker one."""

from datetime import timedelta

from thoughtkeep.core.jobs.kinds import JobKind
from thoughtkeep.memory.enrich.pipeline import enrich_thoughts, improve_thoughts
from thoughtkeep.memory.graph.projection import drop_purged
from thoughtkeep.memory.graph.vectors import embed_derived
from thoughtkeep.memory.index.embed import EMBED

KINDS = [
    EMBED,
    JobKind("enrich", enrich_thoughts, batch=32, after=("embed",), yields_to="embed"),
    JobKind("improve", improve_thoughts),
    JobKind("embed_derived", embed_derived, after=("enrich", "improve"), debounce=timedelta(seconds=1)),
    JobKind("drop_purged", drop_purged, batch=500, after=("changed",)),
]
