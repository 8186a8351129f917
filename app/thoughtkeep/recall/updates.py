"""Telling when a newer result gives another value for the fact that an older one states.

Likeness alone is no test: most similar thoughts are about different facts. So the two must share what the
question asks about, and near those words the newer must give another value, or say that it has changed.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from thoughtkeep.language.claims import Value, find_changes, find_values
from thoughtkeep.language.words import Word, content_words

# How many of the first results are compared with each other.
COMPARED = 6
# Of the question's words in the older statement, by IDF, the share that the newer must have too,
SAME_SUBJECT = 0.5
# and the least share of the whole question that this must be.
LEAST_SUBJECT = 0.3
# The share of their words at which two statements are one sentence with another value in it.
SAME_WORDING = 0.6
# How many characters from a word of the subject a value or a change may stand.
REACH = 40
MODE = 0


@dataclass(frozen=True)
class Statement:
    text: str
    language: str
    said_at: tuple[datetime, int]
    speaker_key: int | None

    @cached_property
    def words(self) -> list[Word]:
        return [word for word in content_words(self.text, self.language) if not word.term[0].isdigit()]

    @cached_property
    def terms(self) -> set[str]:
        return {word.term for word in self.words}

    @cached_property
    def values(self) -> list[Value]:
        return find_values(self.text)

    @cached_property
    def changes(self) -> list[int]:
        return find_changes(self.text)

    def is_near(self, place: int, subject: set[str]) -> bool:
        return any(
            word.start - REACH <= place <= word.end + REACH for word in self.words if word.term in subject
        )

    def values_near(self, subject: set[str]) -> set[tuple[str, str]]:
        return {(value.kind, value.text) for value in self.values if self.is_near(value.start, subject)}


def find_updates(statements: Sequence[Statement], idfs: Mapping[str, float]) -> dict[int, int]:
    """Map the place of each statement that may be outdated to that of the newest one that updates it."""
    by_age = sorted(range(len(statements)), key=lambda place: statements[place].said_at)
    return {
        older: newer
        for rank, older in enumerate(by_age)
        for newer in by_age[rank + 1 :]
        if _updates(statements[newer], statements[older], idfs)
    }


def newer_first(size: int, updates: Mapping[int, int]) -> list[int]:
    """The places 0 to `size` in order, but with each update brought up to stand before what it outdates."""
    order: dict[int, None] = {}
    for place in range(size):
        chain = [place]
        while chain[-1] in updates:
            chain.append(updates[chain[-1]])
        order |= dict.fromkeys(reversed(chain))
    return list(order)


def _updates(newer: Statement, older: Statement, idfs: Mapping[str, float]) -> bool:
    if newer.speaker_key != older.speaker_key:
        return False
    shared = newer.terms & older.terms
    if len(shared) >= SAME_WORDING * len(newer.terms | older.terms) and _conflict(newer, older, shared):
        return True
    subject = shared & idfs.keys()
    weight, asked = (sum(idfs.get(term, 0) for term in terms) for terms in (subject, older.terms))
    if not subject or weight < max(SAME_SUBJECT * asked, LEAST_SUBJECT * sum(idfs.values())):
        return False
    changed = any(newer.is_near(place, subject) for place in newer.changes)
    conflict = _conflict(newer, older, subject)
    valued = bool(older.values_near(subject))
    return [
        changed or conflict,
        changed,
        conflict,
        changed and conflict,
        conflict or (changed and not valued),
        (changed or conflict) and newer.speaker_key is None,
    ][MODE]


def _conflict(newer: Statement, older: Statement, subject: set[str]) -> bool:
    """Whether, near the subject, the newer has a value that the older lacks, of a kind that it gave too."""
    was = older.values_near(subject)
    fresh = newer.values_near(subject) - {(value.kind, value.text) for value in older.values}
    return not {kind for kind, _ in was}.isdisjoint(kind for kind, _ in fresh)
