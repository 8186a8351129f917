"""Read some thoughts of one space, and the part of its entity graph that they make."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from thoughtkeep.core.store.database import Row
from thoughtkeep.memory.ontology.decay import Curve, retention
from thoughtkeep.memory.sleep.fade import load_curves
from thoughtkeep.memory.sleep.night import Night
from thoughtkeep.memory.sleep.partition import Graph, build_graph

# A relation that has a name says more than two entities sharing a thought.
TYPED_RELATION_WEIGHT = 2


class Facts(NamedTuple):
    """What ranks a thought, without its text."""

    importance: float
    worth: float
    seq: int
    entities: list[UUID]


@dataclass
class Survey:
    """Live thoughts, how many mention each entity, and the ties between those."""

    size: int = 0
    thoughts: dict[UUID, Facts] = field(default_factory=dict)
    mentions: Counter[UUID] = field(default_factory=Counter)
    ties: dict[tuple[UUID, UUID], int] = field(default_factory=lambda: defaultdict(int))

    def specificity(self, entity: UUID) -> float:
        """1 if a single thought mentions it, and near 0 if all do."""
        return math.log1p(self.size / self.mentions[entity]) / math.log1p(self.size)

    def graph(self) -> Graph:
        ties = ((str(one), str(other), math.log1p(count)) for (one, other), count in self.ties.items())
        return build_graph(map(str, self.mentions), ties)


async def survey_thoughts(night: Night, thought_ids: Collection[UUID]) -> Survey:
    """Sleep's own insights are left out: a night's output must not change the next night's input."""
    ids = list(thought_ids)
    async with night.transaction() as db:
        curves = await load_curves(db, night.tenant)
        # Joined here: just after an import the planner has no statistics to join them by.
        thoughts = await db.all(
            """
            SELECT id, importance, confidence, captured_at, category_key, seq
            FROM live_thought WHERE id = ANY(:ids) AND origin <> 'sleep'
            """,
            ids=ids,
        )
        mentions = await db.all(
            "SELECT thought_id, entity_id FROM mention WHERE thought_id = ANY(:ids)", ids=ids
        )
        relations = await db.all(
            """
            SELECT thought_id, source_id, target_id, type_key IS NOT NULL
            FROM entity_relation WHERE thought_id = ANY(:ids)
            """,
            ids=ids,
        )
    return await night.tenant.runtime.in_background(_join, thoughts, mentions, relations, curves, night.now)


def _join(
    thoughts: Sequence[Row],
    mentions: Sequence[Row],
    relations: Sequence[Row],
    curves: dict[int, Curve],
    now: datetime,
) -> Survey:
    survey = Survey(len(thoughts))
    for thought, importance, confidence, captured_at, category_key, seq in thoughts:
        left = retention(curves.get(category_key), captured_at=captured_at, confidence=confidence, now=now)
        survey.thoughts[thought] = Facts(importance, importance * left, seq, [])
    for thought, entity in mentions:
        if facts := survey.thoughts.get(thought):
            facts.entities.append(entity)
            survey.mentions[entity] += 1
    for thought, source, target, typed in relations:
        if thought in survey.thoughts:
            survey.ties[source, target] += TYPED_RELATION_WEIGHT if typed else 1
    return survey
