"""The weights of fusion. docs/recall.md says what each signal is."""

from importlib.resources import files

from pydantic import BaseModel


class Fit(BaseModel):
    """What `python -m evals.fit` finds."""

    notes: dict[str, float]
    """Weights for thoughts that stand alone,"""
    dialogue: dict[str, float]
    """and for turns between speakers, which lean on the turns around them."""
    answerable: dict[str, float]
    """Weights on the pool's highest values, which with `bias` give the log-odds that it holds an answer."""
    bias: float


FIT = Fit.model_validate_json(files(__package__).joinpath("fit.json").read_bytes())

# The benchmarks hardly vary in these, so they are chosen. An exact identifier wins, and so does the time in a
# question that asks about nothing else. The rest break ties.
CHOSEN = {"identifier": 2.0, "time_cover": 6.0, "salience": 0.1, "importance": 1.0, "confidence": 0.5}
RERANK_WEIGHT = 0.2
LAYER_FACTOR = 0.8

# How fast scores fall away from the best one's, in log-odds for each unit of relevance.
SCORE_SLOPE = 0.6
# The tools' default: it keeps nearly every answer, and drops most of what an unanswerable question finds.
DEFAULT_THRESHOLD = 0.2

# How far feedback may move a weight either way: never enough to outweigh a clearly better match.
NUDGE_BOUNDS = {
    "meaning": 3.0,
    "words": 3.0,
    "keywords": 1.0,
    "phrase": 1.0,
    "speaker": 1.0,
    "length": 0.5,
    "recency": 1.5,
    "entity": 1.0,
    "community": 0.5,
    "neighbour": 0.5,
    "importance": 2.0,
}
