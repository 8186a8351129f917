"""Judges whether a thought outdates an earlier one, or reports it done. Nothing here touches the database."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache, cached_property
from importlib.resources import files
from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel

from thoughtkeep.core.inference.gist import GistModel, Traits
from thoughtkeep.language import contrasts
from thoughtkeep.language.traits import TOPICS
from thoughtkeep.memory.facts.topics import has_one_value

Kind = Literal["outdates", "finishes"]

# Of a thought's nearest earlier ones by gist, those that lie nearest by slot are judged.
NEAREST = 20
JUDGED = 4
LEAST_SLOT = 0.2
# Only what lasts can be outdated, and only a task finished.
LEAST_OPEN = 0.1
# Facts seldom change within days, but people correct themselves at once, so sooner counts no worse.
DAYS_APART = 30, 120
# Two texts are read together only if the best reading would give the pair this chance.
WORTH_READING = 0.2
_AT_BEST = {"reads_as_outdating": 2.0, "reads_as_finishing": 2.0}
# The rest covers what the lives hardly hold, so that the judges could not learn it: see `_checked`.
REPORTS_CHANGE = 0.6
PLAINLY_STATED = 0.7
LEAST_READING = -0.5
SAME_SLOT = 0.8
# "Checkup moved" may mean the dentist, so the pair keeps this share of a sure chance, and waits for review.
IN_QUESTION = 0.7
# A report with no word of its task has to lie this near, by gist and slot together.
LEAST_IN_COMMON = 0.4
FEW_WORDS, CLEAR_TOPIC = 2, 0.5

_WORD = re.compile(r"[^\W\d_]{3,}")
_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")
_NAME = re.compile(r"(?<=[\w,] )[A-ZÄÖÜ][^\W\d_]+")


class Judge(BaseModel):
    """A logistic regression on `features`."""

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
        return set(_NUMBER.findall(self.text))

    @cached_property
    def names(self) -> set[str]:
        return {name.lower() for name in _NAME.findall(self.text)}


def states_nothing(text: str, traits: Traits) -> bool:
    """A word or two is a fact only if it has a figure or its topic is clear: "vegan" is, and "hi" is not."""
    return len(text.split()) <= FEW_WORDS and not _NUMBER.search(text) and traits.topics.max() < CLEAR_TOPIC


def worth_judging(later: Traits, earlier: Sequence[Traits]) -> list[int]:
    """The places of the earlier thoughts to judge, the likeliest first."""
    slots = [float(later.slot @ each.slot) for each in earlier]
    places = [
        place
        for place, each in enumerate(earlier)
        if (slots[place] > LEAST_SLOT or _is_a_move(each, later))
        and each.lasting + each.flag("holds_task") > LEAST_OPEN
    ]
    return sorted(places, key=lambda place: -slots[place])[:JUDGED]


def judge(
    model: GistModel, later: Statement, earlier: Sequence[tuple[Statement, float]]
) -> dict[int, Verdict]:
    """A verdict on those of the earlier statements, by their places, that have any chance."""
    judges, rows = judges_for(model.adapter), features(later, earlier)
    hopeful = [
        place
        for place, row in enumerate(rows)
        if (best := _checked(judges, row | _AT_BEST, earlier[place][0], later))
        and best.chance > WORTH_READING
    ]
    read = read_together(model, later, [earlier[place][0] for place in hopeful])
    return {
        place: verdict
        for place, each in zip(hopeful, read, strict=True)
        if (verdict := _checked(judges, rows[place] | each, earlier[place][0], later))
    }


def _checked(judges: Judges, row: dict[str, float], old: Statement, new: Statement) -> Verdict | None:
    """The judges' verdict, corrected for notes that are terse, worded alike, or typed in one sitting."""
    if contrasts.are_the_same(old.text, new.text):
        return None
    verdict = judges.verdict(row)
    if verdict.kind == "finishes":
        unrelated = not row["shared_pieces"] and row["gist"] + row["slot"] < LEAST_IN_COMMON
        if unrelated or contrasts.leaves_pending(old.text, new.text):
            return None
        return None if contrasts.have_other_objects(old.text, new.text) else verdict
    if states_nothing(old.text, old.traits) or contrasts.have_other_subjects(old.text, new.text):
        return None
    chance, sure = verdict.chance, judges.outdates.sure
    # Who fills a new store writes the old and the new at once, so the dates say nothing against a change.
    if not (new.said_at - old.said_at).days and new.traits.flag("reports_change") > REPORTS_CHANGE:
        chance = judges.outdates.chance(row | {"days": math.log(DAYS_APART[1])})
    if row["reads_as_outdating"] > LEAST_READING and _takes_its_place(row, old, new):
        chance = max(chance, sure)
    if contrasts.moves_another(old.text, new.text):
        chance = min(chance, sure * IN_QUESTION)
    return Verdict(chance, "outdates", chance >= sure)


def _takes_its_place(row: dict[str, float], old: Statement, new: Statement) -> bool:
    """Whether it gives another value where only one can hold."""
    if _is_a_move(old.traits, new.traits) and not row["behind"]:
        return True
    restated = contrasts.with_another_value(old.text, new.text)
    if not restated or bool(old.names) != bool(new.names) or bool(old.numbers) != bool(new.numbers):
        return False
    if restated.is_definite and row["slot"] > SAME_SLOT:
        return all(each.traits.kind("fact", "preference") > PLAINLY_STATED for each in (old, new))
    return _share_one_value(old.traits, new.traits)


def _is_a_move(old: Traits, new: Traits) -> bool:
    """Only of a home does any change end the old: after a promotion, the employer is the same."""
    changed = bool(new.flag("reports_change") > REPORTS_CHANGE)
    return changed and TOPICS[new.topics.argmax()] == "home" and _share_one_value(old, new)


def _share_one_value(old: Traits, new: Traits) -> bool:
    """Whether both state the user's own fact on one topic, such as their home, of which they have one."""
    topic = old.topics.argmax()
    return (
        topic == new.topics.argmax()
        and has_one_value(TOPICS[topic])
        and all(
            each.kind("fact", "preference") > PLAINLY_STATED and each.flag("of_another") < 0.5
            for each in (old, new)
        )
    )


def read_together(model: GistModel, later: Statement, earlier: Sequence[Statement]) -> list[dict[str, float]]:
    """The features that need the model to read both texts at once, which is the dear step."""
    logits = model.of_pairs([(each.text, later.text) for each in earlier])
    return [dict(zip(_AT_BEST, row, strict=True)) for row in logits.tolist()]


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
