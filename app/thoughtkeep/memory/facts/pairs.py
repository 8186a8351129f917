"""Chooses the pairs of thoughts that are worth judging, and judges them, with no database."""

from collections.abc import Sequence
from typing import NamedTuple

from thoughtkeep.core.inference.gist import GistModel, Traits
from thoughtkeep.memory.facts.corrections import corrected, is_a_move
from thoughtkeep.memory.facts.judges import Judges, Verdict, judges_for
from thoughtkeep.memory.facts.pair_features import LEAST_SLOT, READINGS, Statement, features, read_together

# Of a thought's nearest earlier ones by gist, those that lie nearest by slot are judged.
NEAREST = 20
JUDGED = 4
# Only what lasts can be outdated, and only a task finished.
LEAST_OPEN = 0.1
# Two texts are read together only if the best reading would give the pair this chance.
WORTH_READING = 0.2
_AT_BEST = dict.fromkeys(READINGS, 2.0)


class Case(NamedTuple):
    """A statement, and those that it may outdate or finish, each with the cosine of the two gists."""

    later: Statement
    earlier: Sequence[tuple[Statement, float]]


class _Pair(NamedTuple):
    case: int
    place: int
    old: Statement
    new: Statement
    features: dict[str, float]

    def verdict(self, judges: Judges, reading: dict[str, float]) -> Verdict | None:
        return corrected(judges, self.features | reading, self.old, self.new)


def worth_judging(later: Traits, earlier: Sequence[Traits]) -> list[int]:
    """The places of the earlier thoughts to judge, the likeliest first."""
    slots = [float(later.slot @ each.slot) for each in earlier]
    places = [
        place
        for place, each in enumerate(earlier)
        if (slots[place] > LEAST_SLOT or is_a_move(each, later))
        and each.lasting + each.flag("holds_task") > LEAST_OPEN
    ]
    return sorted(places, key=lambda place: -slots[place])[:JUDGED]


def judge(model: GistModel, cases: Sequence[Case]) -> list[dict[int, Verdict]]:
    """For each case, a verdict on those of its earlier statements, by their places, that have any chance.

    All the pairs go to the model in one call, since one case's would keep only one core busy.
    """
    judges = judges_for(model.adapter)
    pairs = (
        _Pair(number, place, earlier[place][0], later, row)
        for number, (later, earlier) in enumerate(cases)
        for place, row in enumerate(features(later, earlier))
    )
    hopeful = [
        pair for pair in pairs if (best := pair.verdict(judges, _AT_BEST)) and best.chance > WORTH_READING
    ]
    readings = read_together(model, [(pair.old, pair.new) for pair in hopeful])
    verdicts: list[dict[int, Verdict]] = [{} for _ in cases]
    for pair, reading in zip(hopeful, readings, strict=True):
        if verdict := pair.verdict(judges, reading):
            verdicts[pair.case][pair.place] = verdict
    return verdicts
