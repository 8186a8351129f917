"""Rules set by hand, for what the lives that the judges learnt from hardly hold."""

import math

from thoughtkeep.core.inference.gist import Traits
from thoughtkeep.language import contrasts
from thoughtkeep.language.traits import TOPICS
from thoughtkeep.memory.facts.judges import Judges, Verdict
from thoughtkeep.memory.facts.pair_features import DAYS_APART, NUMBER, Statement
from thoughtkeep.memory.facts.topics import has_one_value

REPORTS_CHANGE = 0.6
PLAINLY_STATED = 0.7
LEAST_READING = -0.5
SAME_SLOT = 0.8
# "Checkup moved" may mean the dentist, so the pair keeps this share of a sure chance, and waits for review.
IN_QUESTION = 0.7
# A report with no word of its task has to lie this near, by gist and slot together.
LEAST_IN_COMMON = 0.4
FEW_WORDS, CLEAR_TOPIC = 2, 0.5
# The judges learnt from people's notes. A conversation circles its subject, and a repository is full of like
# sentences about different things. There the judge must be surer; in a repository a reported change will do.
SURE_ELSEWHERE = 0.8
# A turn past so many characters mixes greetings, news and questions, and the judge is mostly wrong of it.
LIKE_A_NOTE = 100


def states_nothing(text: str, traits: Traits) -> bool:
    """A word or two is a fact only if it has a figure or its topic is clear: "vegan" is, and "hi" is not."""
    return len(text.split()) <= FEW_WORDS and not NUMBER.search(text) and traits.topics.max() < CLEAR_TOPIC


def corrected(judges: Judges, row: dict[str, float], old: Statement, new: Statement) -> Verdict | None:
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
    if not (new.said_at - old.said_at).days and reports_change(new.traits):
        chance = judges.outdates.chance(row | {"days": math.log(DAYS_APART[1])})
    replaces = row["reads_as_outdating"] > LEAST_READING and _takes_its_place(row, old, new)
    # With a name in front, the model reads a note as being about that person.
    if replaces or contrasts.fill_one_role(old.text, new.text):
        chance = max(chance, sure)
    if contrasts.moves_another(old.text, new.text):
        chance = min(chance, sure * IN_QUESTION)
    return Verdict(chance, "outdates", chance >= sure)


def warily(
    verdict: Verdict, old: Statement, new: Statement, *, in_repository: bool, in_thread: bool
) -> Verdict:
    """The verdict, left in doubt where it is not among a person's notes and is not very sure."""
    if in_repository:
        in_doubt = verdict.chance < SURE_ELSEWHERE and not reports_change(new.traits)
    else:
        rambles = max(len(old.text), len(new.text)) > LIKE_A_NOTE
        in_doubt = in_thread and (rambles or verdict.chance < SURE_ELSEWHERE)
    return verdict._replace(holds=False) if in_doubt and verdict.kind == "outdates" else verdict


def _takes_its_place(row: dict[str, float], old: Statement, new: Statement) -> bool:
    """Whether it gives another value where only one can hold."""
    if is_a_move(old.traits, new.traits) and not row["behind"]:
        return True
    restated = contrasts.with_another_value(old.text, new.text)
    if not restated or bool(old.names) != bool(new.names) or bool(old.numbers) != bool(new.numbers):
        return False
    if restated.is_definite and row["slot"] > SAME_SLOT:
        return all(each.traits.kind("fact", "preference") > PLAINLY_STATED for each in (old, new))
    return _share_one_value(old.traits, new.traits)


def is_a_move(old: Traits, new: Traits) -> bool:
    """Only of a home does any change end the old: after a promotion, the employer is the same."""
    return reports_change(new) and TOPICS[new.topics.argmax()] == "home" and _share_one_value(old, new)


def reports_change(traits: Traits) -> bool:
    return bool(traits.flag("reports_change") > REPORTS_CHANGE)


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
