"""Replays the ranking of kept cases, and scores it."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from evals.fit.cases import Case
from evals.fit.train import fit_weights
from thoughtkeep.memory.recall.fusion import blend
from thoughtkeep.memory.recall.ranking import Ranking, rank_by
from thoughtkeep.memory.recall.weights import Fit

Ranked = list[tuple[Case, Ranking]]
FOLDS = 3


def rank_case(case: Case, fit: Fit, nudges: Mapping[str, float] | None = None) -> Ranking:
    return rank_by(case.evidence, case.signals, blend(case.styles, nudges or {}, fit), fit)


def folds_of(cases: Sequence[Case], folds: int) -> Iterator[tuple[list[Case], list[Case]]]:
    """The cases to fit on, and those of the conversations that are left out."""
    stores = list(dict.fromkeys((case.data_set, case.conversation) for case in cases))
    for fold in range(folds):
        left_out = set(stores[fold::folds])
        yield (
            [case for case in cases if (case.data_set, case.conversation) not in left_out],
            [case for case in cases if (case.data_set, case.conversation) in left_out],
        )


def held_out(cases: Sequence[Case], without: Sequence[str] = (), folds: int = FOLDS) -> Ranked:
    """Rank each conversation with weights that were fitted to the others."""
    fits = ((fit_weights(fitted, without), left_out) for fitted, left_out in folds_of(cases, folds))
    return [(case, rank_case(case, fit)) for fit, left_out in fits for case in left_out]


def recall_at(ranked: Ranked, data_set: str, k: int) -> float:
    shares = [case.gold[ranking.order[:k]].sum() for case, ranking in ranked if case.data_set == data_set]
    return float(np.mean(shares))


def newer_first(ranked: Ranked, data_set: str) -> str:
    """In how many questions about a changed fact its present value outranks the earlier ones."""
    wins = []
    for case, ranking in ranked:
        newer, older = case.question.newer, case.question.older
        if case.data_set == data_set and newer:
            turns = (case.turns[place] for place in ranking.order)
            wins.append(next((turn for turn in turns if turn in newer | older), None) in newer - older)
    return f"{sum(wins)} of {len(wins)}"


def print_table(title: str, rows: Mapping[str, Ranked], ks: Sequence[int]) -> None:
    """A Markdown table of recall at each `k`, with a column for each data set."""
    data_sets = list(dict.fromkeys(case.data_set for case, _ in next(iter(rows.values()))))
    print(f"\n| {title}, recall@{' / '.join(map(str, ks))} | {' | '.join(data_sets)} |")
    print("|---" * (len(data_sets) + 1) + "|")
    for label, ranked in rows.items():
        cells = (" / ".join(f"{recall_at(ranked, name, k):.3f}" for k in ks) for name in data_sets)
        print(f"| {label} | {' | '.join(cells)} |", flush=True)
