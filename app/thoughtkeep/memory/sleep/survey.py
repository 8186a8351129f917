"""Read each space's thoughts and entity graph once, for all the steps of REM."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from thoughtkeep.core.store.database import Row
from thoughtkeep.memory.ontology.decay import Curve, retention
from thoughtkeep.memory.sleep.fade import load_curves
from thoughtkeep.memory.sleep.night import Night, once_a_night

# A relation that has a name says more than two entities sharing a thought.
TYPED_RELATION_WEIGHT = 2


class Facts(NamedTuple):
    """What ranks a thought, without its text."""

    version: int
    importance: float
    worth: float
    seq: int
    use_llm: bool
    entities: list[UUID]


@dataclass
class Survey:
    """One space's live thoughts, the entities that they mention, and the ties between those."""

    thoughts: dict[UUID, Facts] = field(default_factory=dict)
    mentions: dict[UUID, list[UUID]] = field(default_factory=lambda: defaultdict(list))
    ties: Counter[tuple[UUID, UUID]] = field(default_factory=Counter)
    specificity: dict[UUID, float] = field(default_factory=dict)


@once_a_night
async def survey_spaces(night: Night) -> dict[UUID, Survey]:
    """Sleep's own insights are left out: a night's output must not change the next night's input."""
    async with night.transaction() as db:
        curves = await load_curves(db, night.tenant)
        # Whole tables, joined here: just after an import the planner has no statistics to join them by.
        thoughts = await db.all(
            """
            SELECT id, space_id, version, importance, confidence, captured_at, category_key, seq, use_llm
            FROM live_thought WHERE origin <> 'sleep'
            """
        )
        mentions = await db.all("SELECT thought_id, entity_id FROM mention")
        relations = await db.all(
            "SELECT thought_id, source_id, target_id, type_key IS NOT NULL FROM entity_relation"
        )
    return await night.tenant.runtime.in_background(_join, thoughts, mentions, relations, curves, night.now)


def _join(
    thoughts: Sequence[Row],
    mentions: Sequence[Row],
    relations: Sequence[Row],
    curves: dict[int, Curve],
    now: datetime,
) -> dict[UUID, Survey]:
    surveys: dict[UUID, Survey] = defaultdict(Survey)
    survey_of = {}
    for row in thoughts:
        curve = curves.get(row.category_key)
        worth = row.importance * retention(
            curve, captured_at=row.captured_at, confidence=row.confidence, now=now
        )
        survey_of[row.id] = surveys[row.space_id]
        survey_of[row.id].thoughts[row.id] = Facts(
            row.version, row.importance, worth, row.seq, row.use_llm, []
        )
    for thought, entity in mentions:
        if survey := survey_of.get(thought):
            survey.thoughts[thought].entities.append(entity)
            survey.mentions[entity].append(thought)
    for thought, source, target, typed in relations:
        if survey := survey_of.get(thought):
            survey.ties[source, target] += TYPED_RELATION_WEIGHT if typed else 1
    for survey in surveys.values():
        total = len(survey.thoughts)
        for entity, mentioning in survey.mentions.items():
            survey.specificity[entity] = math.log1p(total / len(mentioning)) / math.log1p(total)
    return dict(surveys)
