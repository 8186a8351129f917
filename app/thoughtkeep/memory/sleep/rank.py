"""Work out how central each entity is. A community lists its entities in that order."""

from uuid import UUID

import numpy as np

from thoughtkeep.memory.sleep.cluster import revise_spaces
from thoughtkeep.memory.sleep.night import Counts, Night
from thoughtkeep.memory.sleep.reconcile import reconcile
from thoughtkeep.memory.sleep.survey import Survey

DAMPING = 0.85
ROUNDS = 40
# Every new thought moves every figure a little. Rounding keeps that from rewriting every row.
DIGITS = 2


async def rank_entities(night: Night) -> Counts:
    """In the spaces that were grouped anew. Until then a new entity has no rank, and is listed last."""
    counts = Counts(entities=0)
    for revision in (await revise_spaces(night)).spaces:
        if revision.survey:
            ranks = await night.tenant.runtime.in_background(_page_rank, revision.survey)
            rows = [(entity, round(rank, DIGITS)) for entity, rank in ranks.items()]
            async with night.linking() as db:
                counts["entities"] += await reconcile(
                    db, "entity_rank", ["entity_id"], ["centrality"], rows, revision.grouping.replaces
                )
    return counts


def _page_rank(survey: Survey) -> dict[UUID, float]:
    """As a share of the highest. An entity with no ties is not central at all."""
    position = {entity: index for index, entity in enumerate(sorted(survey.mentions))}
    ties = sorted(
        (position[one], position[other], count)
        for (one, other), count in survey.ties.items()
        if one in position and other in position
    )
    if not ties:
        return dict.fromkeys(position, 0.0)
    sources, targets, weights = np.array(ties + [(other, one, count) for one, other, count in ties]).T
    strength = np.bincount(sources, weights, len(position))
    flow = weights / strength[sources]
    rank = start = np.sign(strength)
    for _ in range(ROUNDS):
        rank = (1 - DAMPING) * start + DAMPING * np.bincount(targets, rank[sources] * flow, len(position))
    return dict(zip(position, (rank / rank.max()).tolist(), strict=True))
