"""The steps of sleep, in order. Each can be repeated: at the same clock, a second run changes nothing."""

from collections.abc import Awaitable, Callable
from typing import Literal

from thoughtkeep.memory.sleep import repair
from thoughtkeep.memory.sleep.backfill import backfill_enrichment, backfill_links
from thoughtkeep.memory.sleep.cluster import cluster
from thoughtkeep.memory.sleep.expire import expire
from thoughtkeep.memory.sleep.fade import fade
from thoughtkeep.memory.sleep.fold import fold
from thoughtkeep.memory.sleep.insights import find_insights
from thoughtkeep.memory.sleep.merge import merge_duplicates
from thoughtkeep.memory.sleep.night import Counts, Night
from thoughtkeep.memory.sleep.rank import rank_entities
from thoughtkeep.memory.sleep.scrub import scrub
from thoughtkeep.memory.sleep.summarise import summarise

Routine = Literal["night", "maintenance", "insights"]
Steps = dict[str, Callable[[Night], Awaitable[Counts]]]

DEEP_SLEEP: Steps = {
    "expire": expire,
    "repair_entities": repair.repair_entities,
    "merge_entities": merge_duplicates,
    "fold": fold,
    "repair_relations": repair.repair_relations,
    "repair_derivations": repair.repair_derivations,
    "prune_ontology": repair.prune_ontology,
    "scrub": scrub,
    "backfill_enrichment": backfill_enrichment,
    "fade": fade,
}

REFRESH: Steps = {"communities": cluster, "summaries": summarise, "rank_entities": rank_entities}

INSIGHTS: Steps = {"insights": find_insights}

REM: Steps = {**REFRESH, "backfill_links": backfill_links, **INSIGHTS}

ROUTINES: dict[Routine, Steps] = {
    "night": {**DEEP_SLEEP, **REM},
    "maintenance": {**DEEP_SLEEP, "backfill_links": backfill_links, **INSIGHTS},
    "insights": INSIGHTS,
}
