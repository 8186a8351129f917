"""What the judges see of two statements. A change here needs them fitted again: `training/judges.py`."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np

from thoughtkeep.core.inference.gist import GistModel, Traits

# Two statements whose slots lie further apart are on different matters.
LEAST_SLOT = 0.2
# Facts seldom change within days, but people correct themselves at once, so sooner counts no worse.
DAYS_APART = 30, 120
READINGS = "reads_as_outdating", "reads_as_finishing"

NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")
_WORD = re.compile(r"[^\W\d_]{3,}")
_NAME = re.compile(r"(?<=[\w,] )[A-ZÄÖÜ][^\W\d_]+")


@dataclass(frozen=True)
class Statement:
    text: str
    said_at: datetime
    traits: Traits

    @cached_property
    def words(self) -> set[str]:
        return set(_WORD.findall(self.text.lower()))

    @cached_property
    def pieces(self) -> set[str]:
        """Runs of four letters, which survive endings, compounds and typos."""
        return {f" {word} "[at : at + 4] for word in self.words for at in range(len(word) - 1)}

    @cached_property
    def numbers(self) -> set[str]:
        return set(NUMBER.findall(self.text))

    @cached_property
    def names(self) -> set[str]:
        return {name.lower() for name in _NAME.findall(self.text)}


def read_together(model: GistModel, pairs: Sequence[tuple[Statement, Statement]]) -> list[dict[str, float]]:
    """The features that need the model to read an earlier and a later text at once: the dear step."""
    logits = model.of_pairs([(earlier.text, later.text) for earlier, later in pairs])
    return [dict(zip(READINGS, row, strict=True)) for row in logits.tolist()]


def features(later: Statement, earlier: Sequence[tuple[Statement, float]]) -> list[dict[str, float]]:
    """For each earlier statement, given with the cosine of the two gists. Each is seen beside its rivals."""
    slots = [float(later.traits.slot @ each.traits.slot) for each, _ in earlier]
    rows = []
    for place, (each, cosine) in enumerate(earlier):
        rivals = [(slots[at], other) for at, (other, _) in enumerate(earlier) if at != place]
        since = [slot for slot, other in rivals if other.said_at > each.said_at]
        nearness = {
            "slot": slots[place],
            "gist": cosine,
            "lead": slots[place] - max((slot for slot, _ in rivals), default=LEAST_SLOT),
            "behind": min(0, slots[place] - max(slots)),
            "rival_since": max(since, default=LEAST_SLOT),
            "days": math.log(np.clip((later.said_at - each.said_at).days, *DAYS_APART)),
        }
        rows.append(nearness | _traits(each.traits, later.traits) | _wording(each, later))
    return rows


def _traits(old: Traits, new: Traits) -> dict[str, float]:
    """As logarithms, so that the judge's weighted sum can demand all of several things."""
    another = old.flag("of_another"), new.flag("of_another")
    chances = {
        "same_topic": old.topics @ new.topics,
        "same_party": another[0] * another[1] + (1 - another[0]) * (1 - another[1]),
        "same_kind": sum(old.kind(kind) * new.kind(kind) for kind in ("fact", "preference", "plan")),
        "old_lasting": old.lasting,
        "old_plan": old.kind("plan"),
        "old_task": old.flag("holds_task"),
        "old_happening": old.kind("happening"),
        "old_change": old.flag("reports_change"),
        "new_lasting": new.lasting,
        "new_happening": new.kind("happening"),
        "new_remark": new.kind("other", "wish"),
        "new_task": new.flag("holds_task"),
        "new_change": new.flag("reports_change"),
        "new_no_change": 1 - new.flag("reports_change"),
        "new_done": new.flag("reports_done"),
        "new_not_done": 1 - new.flag("reports_done"),
        "both_of_another": another[0] * another[1],
    }
    return {name: float(np.log(chance + 0.02)) for name, chance in chances.items()}


def _wording(old: Statement, new: Statement) -> dict[str, float]:
    old_only, new_only = old.names - new.words, new.names - old.words
    return {
        "shared_pieces": math.sqrt(
            len(old.pieces & new.pieces) / max(min(len(old.pieces), len(new.pieces)), 1)
        ),
        "shared_name": float(bool(old.names & new.words or new.names & old.words)),
        "other_names": float(bool(old_only and new_only)),
        "shared_number": float(bool(old.numbers & new.numbers)),
        "other_numbers": float(bool(old.numbers - new.numbers and new.numbers - old.numbers)),
        "old_length": math.log1p(len(old.words)),
        "new_length": math.log1p(len(new.words)),
    }
