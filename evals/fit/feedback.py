"""Whether feedback helps: simulated users give it on half of their questions, and are scored on the rest."""

import random
from collections.abc import Callable, Sequence
from itertools import groupby

import numpy as np

from evals.fit.cases import Case
from evals.fit.figures import rank_case
from thoughtkeep.recall.reinforce import contrasts
from thoughtkeep.recall.tuning import nudged
from thoughtkeep.recall.weights import Fit

SHOWN = 10


def _an_answer(case: Case) -> set[int]:
    return set(np.flatnonzero(case.gold).tolist())


def _the_newest_answer(case: Case) -> set[int]:
    return set(np.flatnonzero(case.gold)[:1].tolist())  # The pool is newest first.


def _the_most_literal_answer(case: Case) -> set[int]:
    return set(sorted(_an_answer(case), key=lambda place: -case.signals["keywords"][place])[:1])


USERS: dict[str, Callable[[Case], set[int]]] = {
    "Wants any answer": _an_answer,
    "Wants the newest answer": _the_newest_answer,
    "Wants the most literal answer": _the_most_literal_answer,
}


def learn(cases: Sequence[Case], fit: Fit, wanted: Callable[[Case], set[int]]) -> dict[str, float]:
    """The user echoes the first result that they wanted, and fizzles those above it."""
    nudges: dict[str, float] = {}
    for case in cases:
        shown, liked = rank_case(case, fit, nudges).order[:SHOWN], wanted(case)
        if liked.isdisjoint(shown):
            continue
        for place, contrast in zip(shown, contrasts(case.signals, shown), strict=True):
            nudges = nudged(nudges, contrast, used=place in liked)
            if place in liked:
                break
    return nudges


def reciprocal_rank(case: Case, fit: Fit, nudges: dict[str, float], liked: set[int]) -> float:
    order = rank_case(case, fit, nudges).order
    return next((1 / rank for rank, place in enumerate(order, 1) if place in liked), 0.0)


def print_feedback(cases: Sequence[Case], fit: Fit) -> None:
    print("\n| Simulated user | Mean reciprocal rank before | After |\n|---|---|---|")
    for label, wanted in USERS.items():
        ranks = []
        for _, own in groupby(cases, key=lambda case: (case.data_set, case.conversation)):
            questions = list(own)
            random.Random(0).shuffle(questions)
            for taught, asked in ((questions[::2], questions[1::2]), (questions[1::2], questions[::2])):
                nudges = learn(taught, fit, wanted)
                ranks += [
                    [reciprocal_rank(case, fit, each, wanted(case)) for each in ({}, nudges)]
                    for case in asked
                ]
        before, after = np.mean(ranks, axis=0)
        print(f"| {label} | {before:.3f} | {after:.3f} |")
