"""Replays `full` mode and the threshold, and makes the whole fit."""

import pickle
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from evals.fit.cases import Case
from evals.fit.figures import FOLDS, Ranked, folds_of, newer_first, print_table, rank_case
from evals.fit.talks import taught_to_the_reranker
from evals.fit.train import fit_calibration, fit_rerank, fit_weights
from evals.lives import Marks, mark_answer, means
from thoughtkeep.core.inference.models import ENGLISH, Models
from thoughtkeep.core.settings import Settings
from thoughtkeep.memory.recall import rerank
from thoughtkeep.memory.recall.ranking import Ranking, with_rerank
from thoughtkeep.memory.recall.weights import DEFAULT_THRESHOLD, Fit


class Reranking:
    """Reranks as `full` mode does. The cross-encoder's logits are kept in `folder`."""

    def __init__(self, folder: Path) -> None:
        self._kept = folder / "logits.pickle"
        self._logits: dict[tuple[str, str], float] = (
            pickle.loads(self._kept.read_bytes()) if self._kept.exists() else {}
        )
        self._models = Models(Settings(entity_model="off", gist_model="off"))
        self._models.start()
        self._models.wait()

    def __call__(self, cases: Sequence[Case], fit: Fit) -> Ranked:
        ranked = [(case, self._rerank(case, rank_case(case, fit), fit)) for case in cases]
        self._kept.write_bytes(pickle.dumps(self._logits))
        return ranked

    def _rerank(self, case: Case, ranking: Ranking, fit: Fit) -> Ranking:
        if case.evidence.language != ENGLISH:
            return ranking
        places = rerank.shortlist(ranking)
        prompts = rerank.prompts(case.evidence.pool, places)
        texts = rerank.readings(places, dict(enumerate(case.passages)), prompts, case.evidence.keywords)
        pairs = [(case.question.text, text) for text in texts.values()]
        if new := [pair for pair in pairs if pair not in self._logits]:
            model = self._models.reranker()
            assert model, self._models.degraded(ENGLISH)
            scored = model.score(
                case.question.text, [text for _, text in new], max_tokens=rerank.PASSAGE_TOKENS
            )
            self._logits.update(zip(new, scored.tolist(), strict=True))
        return with_rerank(
            case.evidence, ranking, places, np.array([self._logits[pair] for pair in pairs]), fit
        )


def fit_all(cases: Sequence[Case], reranking: Reranking) -> Fit:
    fit = fit_weights([case for case in cases if case.question.gold])
    # Reranking is slow, and a third of the largest set is enough for one weight and the calibration.
    taught = taught_to_the_reranker()
    sample = [
        case
        for place, case in enumerate(cases)
        if (case.data_set != "locomo" or place % 3 == 0) and case.conversation not in taught
    ]
    fit = fit_rerank(reranking([case for case in sample if case.question.gold], fit), fit)
    return fit_calibration([*((case, rank_case(case, fit)) for case in cases), *reranking(sample, fit)], fit)


def print_held_out(cases: Sequence[Case], reranking: Reranking) -> None:
    """Each conversation is ranked by a fit to the others."""
    rows: dict[str, Ranked] = {"`fast`": [], "`full`": []}
    for fitted, left_out in folds_of(cases, FOLDS):
        fit = fit_all(fitted, reranking)
        rows["`fast`"] += [(case, rank_case(case, fit)) for case in left_out]
        rows["`full`"] += reranking(left_out, fit)
    answerable = {label: [each for each in ranked if each[0].question.gold] for label, ranked in rows.items()}
    print_table("Conversations left out of the fit", answerable, (1, 3, 5, 10))
    for name in dict.fromkeys(case.data_set for case in cases if case.question.newer):
        print(
            f"Newer statement first, {name}:",
            {label: newer_first(each, name) for label, each in rows.items()},
        )
    print_threshold(rows["`full`"])
    print_lives([each for each in rows["`full`"] if each[0].data_set == "lives"])


def print_lives(ranked: Ranked) -> None:
    marks: dict[str, Marks] = defaultdict(lambda: defaultdict(list))
    for case, ranking in ranked:
        found = [case.turns[place] for place in _kept(ranking)]
        mark_answer(marks[case.evidence.language], case.question, found)
    for language, each in marks.items():
        print(
            f"Lives, {language}:",
            ", ".join(f"{name} {mean:.2f}" for name, mean in sorted(means(each).items())),
        )


def print_threshold(ranked: Ranked) -> None:
    print(f"\n| Threshold {DEFAULT_THRESHOLD} | Questions | Left with no result | Recall@10, uncut / cut |")
    print("|---|---|---|---|")
    groups: dict[str, list[tuple[bool, float, float]]] = {}
    for case, ranking in ranked:
        top, kept = ranking.order[:10], _kept(ranking)
        label = f"{case.data_set}, {'answerable' if case.question.gold else case.question.kind}"
        groups.setdefault(label, []).append((not kept, case.gold[top].sum(), case.gold[kept].sum()))
    for label, rows in sorted(groups.items()):
        empty, uncut, cut = np.mean(rows, axis=0)
        print(f"| {label} | {len(rows)} | {empty:.0%} | {uncut:.3f} / {cut:.3f} |")


def _kept(ranking: Ranking) -> list[int]:
    return [place for place in ranking.order[:10] if ranking.scores[place] >= DEFAULT_THRESHOLD]
