"""Fusion: a weighted sum of named signals orders the candidates, and a calibration makes it a score."""

from collections.abc import Mapping

import numpy as np

from thoughtkeep.memory.recall.matching import Values
from thoughtkeep.memory.recall.weights import CHOSEN, FIT, NUDGE_BOUNDS, SCORE_SLOPE, Fit

# The best score's highest log-odds. Any surer, and the next few would all be pressed against 1 beside it.
SUREST = 2.5


def blend(dialogue: float, nudges: Mapping[str, float], fit: Fit = FIT) -> dict[str, float]:
    """The weights for a pool of which a share is turns of dialogue, moved by a user's feedback."""
    weights = {
        name: (1 - dialogue) * weight + dialogue * fit.dialogue[name] for name, weight in fit.notes.items()
    }
    weights |= CHOSEN
    return weights | {name: weights[name] + nudges.get(name, 0) for name in NUDGE_BOUNDS}


def fuse(signals: Mapping[str, Values], weights: Mapping[str, float]) -> Values:
    """Each candidate's relevance: the log of its odds against the others."""
    return np.asarray(np.array(list(weights.values())) @ np.stack([signals[name] for name in weights]))


def calibrate(signals: Mapping[str, Values], relevance: Values, fit: Fit = FIT) -> Values:
    """Scores from 0 to 1, in the order of `relevance`.

    Some candidate always comes first, so its score rests on how well the pool matches in absolute terms.
    The others fall away from it.
    """
    answerable = fit.bias + sum(weight * signals[name].max() for name, weight in fit.answerable.items())
    log_odds = min(answerable, SUREST) - SCORE_SLOPE * (relevance.max() - relevance)
    return np.asarray(1 / (1 + np.exp(-log_odds)))


def shares(signals: Mapping[str, Values], weights: Mapping[str, float], place: int) -> dict[str, float]:
    """What each signal adds to one candidate's relevance, beyond what it adds to the average candidate's."""
    added = {name: weight * (signals[name][place] - signals[name].mean()) for name, weight in weights.items()}
    by_size = sorted(added, key=lambda name: -abs(added[name]))
    return {name: round(float(added[name]), 3) or 0.0 for name in by_size}
