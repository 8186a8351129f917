"""Precompute for recall how central and how specific each entity is, and its top thoughts."""

from collections.abc import Iterable
from heapq import nlargest
from typing import Any
from uuid import UUID

import numpy as np

from thoughtkeep.memory.sleep.night import Counts, Night
from thoughtkeep.memory.sleep.reconcile import reconcile
from thoughtkeep.memory.sleep.survey import Survey, survey_spaces

TOP_THOUGHTS = 10
DAMPING = 0.85
ROUNDS = 40
# Every new thought moves every figure a little. Rounding keeps that from rewriting every row.
DIGITS = 2

Rows = list[tuple[Any, ...]]


async def rank_entities(night: Night) -> Counts:
    """Top thoughts go by importance times retention, so they shift as thoughts fade."""
    ranks, tops = await night.tenant.runtime.in_background(_rows, (await survey_spaces(night)).values())
    async with night.linking() as db:
        ranked = await reconcile(
            db, "entity_rank", ["entity_id"], ["centrality", "specificity"], ranks, owner="entity"
        )
        listed = await reconcile(
            db, "entity_top_thought", ["entity_id", "rank"], ["thought_id"], tops, owner="entity"
        )
    return Counts(entities=ranked, top_thoughts=listed)


def _rows(surveys: Iterable[Survey]) -> tuple[Rows, Rows]:
    ranks: Rows = []
    tops: Rows = []
    for survey in surveys:
        merit = {thought: (facts.worth, facts.seq) for thought, facts in survey.thoughts.items()}
        for entity, centrality in _page_rank(survey).items():
            ranks.append((entity, round(centrality, DIGITS), round(survey.specificity[entity], DIGITS)))
            best = nlargest(TOP_THOUGHTS, survey.mentions[entity], key=merit.__getitem__)
            tops += ((entity, rank, thought) for rank, thought in enumerate(best, 1))
    return ranks, tops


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
