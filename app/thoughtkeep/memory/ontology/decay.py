"""How memories fade: pure functions of stored facts and the clock.

Nothing here is ever written back by a background job, so decay cannot compound.
"""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta

DEFAULT_SALIENCE = 1.0
MIN_SALIENCE = 0.1
MAX_SALIENCE = 5.0
SALIENCE_PER_HIT = 0.05
SALIENCE_KEPT_PER_DAY = 0.97
IDLE_GRACE = timedelta(days=7)
TASK_URGENCY_PER_DAY = 0.15

# Up to the confidence of a plain statement the curve is as given; certainty doubles the half-life.
ORDINARY_CONFIDENCE = 0.7


@dataclass(frozen=True, slots=True)
class Curve:
    """A stretched exponential. A shape above 1 holds and then drops; below 1 it has a long tail."""

    half_life_days: float
    shape: float


# Decisions, references, goals, reflections and ideas never go stale, so they have no curve.
CURVES = {
    "observation": Curve(30, 1.2),
    "insight": Curve(90, 1.0),
    "procedure": Curve(365, 0.8),
    "heuristic": Curve(730, 0.7),
    "feeling": Curve(21, 1.0),
    "question": Curve(60, 1.0),
    "task": Curve(60, 1.2),
    "memory": Curve(1825, 0.7),
}


def retention(curve: Curve | None, *, captured_at: datetime, confidence: float, now: datetime) -> float:
    """The share of its importance that a thought still has, from 1 down to 0."""
    if curve is None:
        return 1.0
    certainty = max(0.0, confidence - ORDINARY_CONFIDENCE) / (1 - ORDINARY_CONFIDENCE)
    half_life = curve.half_life_days * (1 + certainty)
    return math.exp(-0.693 * (_days(captured_at, now) / half_life) ** curve.shape)


def salience(
    stored: float | None,
    *,
    captured_at: datetime,
    last_used_at: datetime | None,
    now: datetime,
    open_task: bool = False,
) -> float:
    """How much a thought is in use now, given its salience when it was last used.

    An open task does not fade: it grows more pressing until it is done.
    """
    value = DEFAULT_SALIENCE if stored is None else stored
    if open_task:
        value = max(value, DEFAULT_SALIENCE + TASK_URGENCY_PER_DAY * _days(captured_at, now))
    else:
        value *= SALIENCE_KEPT_PER_DAY ** _days(last_used_at or captured_at, now - IDLE_GRACE)
    return min(MAX_SALIENCE, max(MIN_SALIENCE, value))


def salience_after_hit(
    stored: float | None, *, captured_at: datetime, last_used_at: datetime | None, now: datetime
) -> float:
    """The value to store beside a new `last_used_at`. A task's floor is left out: it ends with the task."""
    faded = salience(stored, captured_at=captured_at, last_used_at=last_used_at, now=now)
    return min(MAX_SALIENCE, faded + SALIENCE_PER_HIT)


def _days(since: datetime, until: datetime) -> float:
    return max(0.0, (until - since) / timedelta(days=1))
