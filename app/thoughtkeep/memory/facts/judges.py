"""The two fitted judges: whether a thought outdates an earlier one, and whether it reports it done."""

import math
from functools import cache
from importlib.resources import files
from typing import Literal, NamedTuple

from pydantic import BaseModel

Kind = Literal["outdates", "finishes"]


class Judge(BaseModel):
    """A logistic regression on what `pair_features.py` measures."""

    weights: dict[str, float]
    bias: float
    sure: float
    """The chance from which a pair holds. A wrong mark misleads more than a missing one."""

    def chance(self, features: dict[str, float]) -> float:
        return 1 / (1 + math.exp(-self.bias - sum(self.weights[name] * features[name] for name in features)))


class Verdict(NamedTuple):
    chance: float
    kind: Kind
    holds: bool


class Judges(BaseModel):
    outdates: Judge
    finishes: Judge

    def verdict(self, features: dict[str, float]) -> Verdict:
        """What the pair is likeliest to be."""
        outdates, finishes = self.outdates.chance(features), self.finishes.chance(features)
        if outdates >= finishes:
            return Verdict(outdates, "outdates", outdates >= self.outdates.sure)
        return Verdict(finishes, "finishes", finishes >= self.finishes.sure)


@cache
def judges_for(adapter: str) -> Judges:
    """What `training/judges.py` fitted on the output of this gist model."""
    return Judges.model_validate_json(files(__package__).joinpath(f"{adapter}.json").read_bytes())
