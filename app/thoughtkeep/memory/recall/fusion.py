"""Fusion: a weighted sum of named signals orders the candidates, and a calibration makes it a score."""

from collections.abc import Mapping

import numpy as np

from thoughtkeep.memory.recall.evidence import Evidence
from thoughtkeep.memory.recall.matching import Values
from thoughtkeep.memory.recall.signals import styles_of
from thoughtkeep.memory.recall.weights import (
    CHOSEN,
    FIT,
    NUDGE_BOUNDS,
    SCORE_SLOPE,
    WIDE_SLOPE,
    WORD_FOUND,
    Fit,
    Style,
)

# Whether the pool holds an answer is read from the highest value of each of these,
_HIGHEST = ("gist", "meaning", "words", "cover", "identifier", "time_cover", "reranked", "best_logit")
# and from these values of the best candidate.
_OF_THE_BEST = ("gist", "topic", "party", "lasting", "preference", "cover", "keywords", "listed_time")


def blend(styles: Mapping[Style, float], nudges: Mapping[str, float], fit: Fit = FIT) -> dict[str, float]:
    """The weights for a pool with these shares of each style, moved by a user's feedback."""
    weights = _mixed(styles, fit.weights) | CHOSEN
    return weights | {name: weights[name] + nudges.get(name, 0) for name in NUDGE_BOUNDS}


def fuse(signals: Mapping[str, Values], weights: Mapping[str, float]) -> Values:
    """Each candidate's relevance: the log of its odds against the others."""
    return np.asarray(np.array(list(weights.values())) @ np.stack([signals[name] for name in weights]))


def signs_of_an_answer(
    evidence: Evidence, signals: Mapping[str, Values], relevance: Values
) -> dict[str, float]:
    """Some candidate always comes first, so these say how well the pool matches in absolute terms."""
    best = int(relevance.argmax())
    return (
        {f"highest_{name}": float(signals[name].max()) for name in _HIGHEST}
        | {name: float(signals[name][best]) for name in _OF_THE_BEST}
        | {f"asks_{name}": evidence.asks(name) for name in ("present", "last", "request", "time")}
        | {"bias": 1.0}
    )


def calibrate(evidence: Evidence, signals: Mapping[str, Values], relevance: Values, fit: Fit = FIT) -> Values:
    """The best candidate's score is the chance that an answer was found. The others fall away from it."""
    weights = _mixed(styles_of(evidence, signals), fit.answerable)
    signs = signs_of_an_answer(evidence, signals, relevance)
    chance = 1 / (1 + np.exp(-sum(weight * signs[name] for name, weight in weights.items())))
    chance = max(chance, WORD_FOUND * signals["terse_cover"][relevance.argmax()])
    slope = SCORE_SLOPE + (WIDE_SLOPE - SCORE_SLOPE) * evidence.asks("all", "time", "about")
    return np.asarray(chance * np.exp(slope * (relevance - relevance.max())))


def shares(signals: Mapping[str, Values], weights: Mapping[str, float], place: int) -> dict[str, float]:
    """What each signal adds to one candidate's relevance, beyond what it adds to the average candidate's."""
    added = {name: weight * (signals[name][place] - signals[name].mean()) for name, weight in weights.items()}
    by_size = sorted(added, key=lambda name: -abs(added[name]))
    return {name: round(float(added[name]), 3) or 0.0 for name in by_size}


def _mixed(styles: Mapping[Style, float], fitted: Mapping[Style, Mapping[str, float]]) -> dict[str, float]:
    mixed: dict[str, float] = {}
    for style, share in styles.items():
        for name, weight in fitted[style].items():
            mixed[name] = mixed.get(name, 0) + share * weight
    return mixed
