"""The order of a pool, and each candidate's score. All of this is pure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from thoughtkeep.memory.recall.evidence import Evidence
from thoughtkeep.memory.recall.fusion import blend, calibrate, fuse, shares
from thoughtkeep.memory.recall.matching import Values
from thoughtkeep.memory.recall.present import FOLLOWING, following_signals, with_successors
from thoughtkeep.memory.recall.signals import Signals, compute_signals, styles_of
from thoughtkeep.memory.recall.times import by_period
from thoughtkeep.memory.recall.weights import FIT, LAYER_FACTOR, Fit

SCORE_DIGITS = 4


@dataclass(frozen=True, slots=True)
class Ranking:
    """Candidates are named by their places in the pool."""

    signals: Signals
    weights: Mapping[str, float]
    relevance: Values
    scores: Values
    order: list[int]

    def explain(self, place: int) -> dict[str, float]:
        weights = dict(self.weights)
        if not self.signals["reranked"].any():
            weights.pop("rerank", None)
        return shares(self.signals, weights, place)


def rank(evidence: Evidence) -> Ranking:
    signals = compute_signals(evidence)
    return rank_by(evidence, signals, blend(styles_of(evidence, signals), evidence.nudges))


def rank_by(evidence: Evidence, signals: Signals, weights: Mapping[str, float], fit: Fit = FIT) -> Ranking:
    """Order the pool by these signals and weights. The pool is newest first, and ties stay so."""
    own = fuse(signals, {name: weight for name, weight in weights.items() if name not in FOLLOWING})
    signals = signals | following_signals(evidence, signals, own)
    relevance = fuse(signals, weights)
    scores = calibrate(evidence, signals, relevance, fit)
    scores = by_period(evidence.times, scores, signals["time"])
    if evidence.layer_ids:
        scores *= [LAYER_FACTOR if each.space_id in evidence.layer_ids else 1 for each in evidence.pool]
    groups = with_successors(evidence, np.argsort(-scores, kind="stable").tolist())
    for group in groups:
        if len(group) > 1:  # One score for all, so that no threshold parts them.
            scores[group] = scores[group].max()
    order = [place for group in groups for place in group]
    return Ranking(signals, weights, relevance, scores.round(SCORE_DIGITS), order)


def with_rerank(
    evidence: Evidence, ranking: Ranking, places: Sequence[int], logits: Values, fit: Fit = FIT
) -> Ranking:
    return rank_by(evidence, ranking.signals | rerank_signals(evidence, places, logits), ranking.weights, fit)


def rerank_signals(evidence: Evidence, places: Sequence[int], logits: Values) -> Signals:
    """What the reranker did not read ranks with its worst. Its best logit says whether anything answers."""
    rerank = np.zeros(len(evidence.pool))
    rerank[list(places)] = logits - logits.min()
    return {
        "rerank": rerank,
        "reranked": np.ones(len(rerank)),
        "best_logit": np.full(len(rerank), logits.max()),
    }
