"""Fusion: a weighted sum of named signals orders the candidates, and a calibration makes it a score."""

from collections.abc import Mapping

import numpy as np

from thoughtkeep.recall.matching import Values
from thoughtkeep.recall.weights import CALIBRATION, SCORE_BIAS, SCORE_SLOPE


def fuse(signals: Mapping[str, Values], weights: Mapping[str, float]) -> Values:
    """Each candidate's relevance: the log of its odds against the others."""
    return np.asarray(np.array(list(weights.values())) @ np.stack([signals[name] for name in weights]))


def calibrate(signals: Mapping[str, Values], relevance: Values) -> Values:
    """Scores from 0 to 1, in the order of `relevance`.

    Some candidate always comes first, so its score rests on how well the pool matches in absolute terms.
    The others fall away from it.
    """
    answerable = SCORE_BIAS + sum(weight * signals[name].max() for name, weight in CALIBRATION.items())
    return np.asarray(1 / (1 + np.exp(SCORE_SLOPE * (relevance.max() - relevance) - answerable)))


def shares(signals: Mapping[str, Values], weights: Mapping[str, float], place: int) -> dict[str, float]:
    """What each signal adds to one candidate's relevance, beyond what it adds to the average candidate's."""
    added = {name: weight * (signals[name][place] - signals[name].mean()) for name, weight in weights.items()}
    return {
        name: round(float(added[name]), 3) + 0.0 for name in sorted(added, key=lambda name: -abs(added[name]))
    }
