"""Whether feedback helps: simulated users give it on half of their questions, and are scored on the rest."""

import random
from collections.abc import Callable, Sequence

import numpy as np

from evals.fit.cases import Case
from evals.fit.figures import rank_case
from thoughtkeep.memory.recall.reinforce import contrasts
from thoughtkeep.memory.recall.tuning import nudged
from thoughtkeep.memory.recall.weights import Fit

SHOWN = 10
# A user with a habit asks only the share of a data set's questions whose answers suit it best.
HABIT_SHARE = 1 / 3


def _answers(signal: str) -> Callable[[Case], float]:
    return lambda case: float(np.average(case.signals[signal], weights=case.gold))


USERS: dict[str, Callable[[Case], float]] = {
    "Has no habit": lambda case: random.Random(case.question.text).random(),
    "Asks about recent things": _answers("recency"),
    "Asks in the note's own words": _answers("cover"),
    "Asks in other words": lambda case: -_answers("cover")(case),
}


def learn(cases: Sequence[Case], fit: Fit) -> dict[str, float]:
    """The user echoes the first result that is an answer, and fizzles those above it."""
    nudges: dict[str, float] = {}
    for case in cases:
        ranking = rank_case(case, fit, nudges)
        shown = ranking.order[:SHOWN]
        if not case.gold[shown].any():
            continue
        for place, contrast in zip(shown, contrasts(ranking, shown), strict=True):
            nudges = nudged(nudges, contrast, used=bool(case.gold[place]))
            if case.gold[place]:
                break
    return nudges


def reciprocal_rank(case: Case, fit: Fit, nudges: dict[str, float]) -> float:
    order = rank_case(case, fit, nudges).order
    return 1 / (1 + int(np.flatnonzero(case.gold[order])[0]))


def print_feedback(cases: Sequence[Case], fit: Fit) -> None:
    print("\n| Simulated user | Mean reciprocal rank before | After |\n|---|---|---|")
    for label, suits in USERS.items():
        ranks = []
        for data_set in dict.fromkeys(case.data_set for case in cases):
            found = sorted((c for c in cases if c.data_set == data_set and c.gold.any()), key=suits)
            questions = found[-round(len(found) * HABIT_SHARE) :]
            random.Random(0).shuffle(questions)
            for taught, asked in ((questions[::2], questions[1::2]), (questions[1::2], questions[::2])):
                nudges = learn(taught, fit)
                ranks += [[reciprocal_rank(case, fit, each) for each in ({}, nudges)] for case in asked]
        before, after = np.mean(ranks, axis=0)
        print(f"| {label} | {before:.3f} | {after:.3f} |")
