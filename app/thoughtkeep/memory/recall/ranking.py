"""The order of a pool, and the two steps that revise it. All of this is pure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from thoughtkeep.core.inference.encoder import unit
from thoughtkeep.language.claims import looks_back
from thoughtkeep.memory.recall.evidence import Evidence
from thoughtkeep.memory.recall.fusion import blend, calibrate, fuse, shares
from thoughtkeep.memory.recall.matching import Values, passage_vectors
from thoughtkeep.memory.recall.signals import Signals, compute_signals
from thoughtkeep.memory.recall.times import by_period
from thoughtkeep.memory.recall.updates import COMPARED, Statement, find_updates, newer_first
from thoughtkeep.memory.recall.weights import LAYER_FACTOR, RERANK_WEIGHT

SCORE_DIGITS = 4


@dataclass(frozen=True, slots=True)
class Ranking:
    """Candidates are named by their places in the pool."""

    signals: Signals
    weights: Mapping[str, float]
    scores: Values
    order: list[int]
    updates: dict[int, int] = field(default_factory=dict)
    """For each candidate that may be outdated, the one that updates it."""

    def explain(self, place: int) -> dict[str, float]:
        return shares(self.signals, self.weights, place)


def rank(evidence: Evidence) -> Ranking:
    signals = compute_signals(evidence)
    return rank_by(evidence, signals, blend(float(signals["dialogue"].mean()), evidence.nudges))


def rank_by(evidence: Evidence, signals: Signals, weights: Mapping[str, float]) -> Ranking:
    """Order the pool by these signals and weights. The pool is newest first, and ties stay so."""
    scores = calibrate(signals, fuse(signals, weights))
    scores = by_period(evidence.times, scores, signals["time"])
    if evidence.layer_ids:
        scores *= [LAYER_FACTOR if each.space_id in evidence.layer_ids else 1 for each in evidence.pool]
    return Ranking(signals, weights, scores.round(SCORE_DIGITS), np.argsort(-scores, kind="stable").tolist())


def with_rerank(evidence: Evidence, ranking: Ranking, places: Sequence[int], logits: Values) -> Ranking:
    """Blend in a reranker's logits as one more signal. What it did not read ranks with its worst."""
    signal = np.zeros(len(evidence.pool))
    signal[list(places)] = logits - logits.min()
    return rank_by(
        evidence, ranking.signals | {"rerank": signal}, {**ranking.weights, "rerank": RERANK_WEIGHT}
    )


def with_updates(evidence: Evidence, ranking: Ranking, passages: Mapping[int, str], language: str) -> Ranking:
    """Mark the first results that newer ones update, and put those first unless the past was asked for."""
    places = [place for place in ranking.order if place in passages][:COMPARED]
    statements = [_statement(evidence, place, passages[place], language) for place in places]
    idfs = dict(zip(evidence.keywords.terms, evidence.keywords.idfs, strict=True))
    found = find_updates(statements, evidence.text, idfs)
    updates = {places[older]: places[newer] for older, newer in found.items()}
    in_time = ranking.signals["time"][places]
    found = {older: newer for older, newer in found.items() if in_time[newer] >= in_time[older]}
    if not found or looks_back(evidence.text):
        return replace(ranking, updates=updates)
    revised = [places[index] for index in newer_first(len(places), found)]
    scores = ranking.scores.copy()
    # An update takes the score of what it outdates, so that scores still fall down the list.
    scores[revised] = np.maximum.accumulate(scores[revised][::-1])[::-1]
    order = revised + [place for place in ranking.order if place not in revised]
    return replace(ranking, scores=scores, order=order, updates=updates)


def _statement(evidence: Evidence, place: int, passage: str, language: str) -> Statement:
    candidate, direction = evidence.pool[place], None
    if evidence.meaning and candidate.sketch:
        direction = unit(passage_vectors([candidate])[0] - evidence.meaning.centre)
    return Statement(
        passage, language, (candidate.captured_at, candidate.seq), candidate.speaker_key, direction
    )
