"""Work out how central each entity is. A community lists its entities in that order."""

from collections.abc import Iterable
from uuid import UUID

import numpy as np

from thoughtkeep.memory.sleep.night import Counts, Night
from thoughtkeep.memory.sleep.reconcile import reconcile
from thoughtkeep.memory.sleep.survey import Survey, survey_spaces

DAMPING = 0.85
ROUNDS = 40
# Every new thought moves every figure a little. Rounding keeps that from rewriting every row.
DIGITS = 2


async def rank_entities(night: Night) -> Counts:
    ranks = await night.tenant.runtime.in_background(_rows, (await survey_spaces(night)).values())
    async with night.linking() as db:
        ranked = await reconcile(db, "entity_rank", ["entity_id"], ["centrality"], ranks, owner="entity")
    return Counts(entities=ranked)


def _rows(surveys: Iterable[Survey]) -> list[tuple[UUID, float]]:
    return [(entity, round(rank, DIGITS)) for each in surveys for entity, rank in _page_rank(each).items()]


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
