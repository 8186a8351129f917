"""Linear judges of a remark in a conversation with an assistant, fitted by `training.remarks`.

They read its words and its vector. Without the embedder that they were fitted to they read only its words,
so nothing waits for a model.
"""

import math
from functools import cache
from importlib.resources import files
from typing import Literal

import numpy as np
from pydantic import BaseModel

from thoughtkeep.core.inference.embedder import Embedder
from thoughtkeep.language.remarks import READ_CHARACTERS, features

Question = Literal["worth", "told", "found", "rule", "life"]
"""Whether it is worth storing; whether a user tells something lasting by it; whether an agent gives a cause
or a decision by it; whether what it tells is a rule; and whether a sentence about oneself tells of one's
life, and not of the moment."""

# Chosen by cross-validation. Refusing a lesson costs more than keeping noise.
LEAST: dict[Question, float] = {"worth": 0.35, "told": 0.5, "found": 0.3, "rule": 0.5, "life": 0.5}
# Words that are this sure are not worth a vector.
SURE = 0.995
WEIGHTS = "judges.json"


class Linear(BaseModel):
    words: dict[str, float]
    vector: list[float] = []


class Fitted(BaseModel):
    embedder: str
    by_words: dict[Question, Linear]
    by_meaning: dict[Question, Linear]


def chance(embedder: Embedder | None, question: Question, text: str) -> float:
    """How likely the answer is yes. It blocks, so call it from a thread."""
    fitted, found = _fitted(), features(text)

    def weigh(linear: Linear, odds: float) -> float:
        odds += sum(linear.words.get(name, 0) * value for name, value in found.items())
        return 1 / (1 + math.exp(-odds))

    by_words = weigh(fitted.by_words[question], 0)
    if embedder is None or embedder.name != fitted.embedder or not 1 - SURE < by_words < SURE:
        return by_words
    linear = fitted.by_meaning[question]
    return weigh(linear, float(np.sum(embedder.embed_query(text[:READ_CHARACTERS]).vector * linear.vector)))


def holds(embedder: Embedder | None, question: Question, text: str) -> bool:
    return chance(embedder, question, text) >= LEAST[question]


@cache
def _fitted() -> Fitted:
    return Fitted.model_validate_json(files(__package__).joinpath(WEIGHTS).read_bytes())
