"""The weights of fusion. docs/recall.md says what each signal is."""

from importlib.resources import files
from typing import Literal

from pydantic import BaseModel

from thoughtkeep.core.inference.models import ENGLISH

Style = Literal["notes", "multilingual_notes", "threads", "dialogue"]
"""Thoughts that stand alone, in English or not; those of a thread; and turns between speakers."""


def notes_style(language: str) -> Style:
    return "notes" if language == ENGLISH else "multilingual_notes"


class Fit(BaseModel):
    """What `python -m evals.fit` finds."""

    weights: dict[Style, dict[str, float]]
    answerable: dict[Style, dict[str, float]]
    """Weights on `fusion.signs_of_an_answer`, which give the log-odds that an answer was found."""


FIT = Fit.model_validate_json(files(__package__).joinpath("fit.json").read_bytes())

# The benchmarks hardly vary in these, so they are chosen. An exact identifier wins, and so does the time in a
# question that asks about nothing else. Of two that match alike, a question that looks ahead wants the one
# that is pending. The rest break ties.
CHOSEN = {
    "identifier": 2.0,
    "time_cover": 6.0,
    "pending": 4.0,
    "not_yet": 3.0,
    "held_then": 3.0,
    "salience": 0.1,
    "importance": 2.0,
    "confidence": 2.0,
}
LAYER_FACTOR = 0.8

# How fast scores fall away from the best one's, for each unit of relevance; and when many results are wanted.
SCORE_SLOPE, WIDE_SLOPE = 0.25, 0.12
# The tools' default: it keeps nearly every answer, and drops most of what an unanswerable question finds.
DEFAULT_THRESHOLD = 0.2
# Who searches for one word wants the note that has it, however little the models make of its spelling there.
# This least score lets a typo pass the threshold, and no single word of a longer question.
WORD_FOUND = 0.39

# How far feedback may move a weight either way: never enough to outweigh a clearly better match.
NUDGE_BOUNDS = {
    "meaning": 3.0,
    "words": 3.0,
    "keywords": 1.0,
    "phrase": 1.0,
    "speaker": 1.0,
    "length": 0.5,
    "recency": 1.5,
    "gist": 3.0,
    "importance": 2.0,
}
