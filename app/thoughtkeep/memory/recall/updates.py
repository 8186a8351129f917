"""Telling when a newer result gives another value for the fact that an older one states.

Likeness alone is no test: most similar thoughts are about different facts. So the two must share what the
question asks about, and near those words the newer must give another value, or say that it has changed.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from thoughtkeep.core.inference.encoder import Floats
from thoughtkeep.language.claims import Value, find_changes, find_values, swaps_a_name, swaps_a_setting
from thoughtkeep.language.topics import tell_of_two_things
from thoughtkeep.language.words import Word, content_words

# How many of the first results are compared with each other.
COMPARED = 8
# Of the question's words in the older statement, by IDF, the share that the newer must have too,
SAME_SUBJECT = 0.5
# and the least share of the whole question that this must be.
LEAST_SUBJECT = 0.3
# How many characters from a word of the subject a value or a change may stand.
REACH = 70
FEW_WORDS = 40  # In characters.
# In a tiny store, the subject's words are common just because both statements have them.
LEAST_IDF = 1.0
# How alike in meaning the two must be, given both signs of an update, only a change, or only another value.
ALIKE_WITH_BOTH = 0.3
ALIKE_WITH_CHANGE = 0.4
ALIKE_WITH_VALUE = 0.6
# One speaker's turns are all rather alike, and "now" and "new" are common in talk.
ALIKE_WITH_SPOKEN_CHANGE = 0.8


@dataclass(frozen=True)
class Statement:
    text: str
    language: str
    said_at: tuple[datetime, int]
    speaker_key: int | None
    direction: Floats | None
    """Its unit vector as seen from text in general, once it is embedded."""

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
        places = (word for word in self.words if word.term in subject)
        return any(word.start - REACH <= place <= word.end + REACH for word in places)

    def values_near(self, subject: set[str]) -> set[tuple[str, str]]:
        return {(value.kind, value.text) for value in self.values if self.is_near(value.start, subject)}

    def likeness(self, older: "Statement") -> float:
        """In a few words the value is most of the meaning, so there it also counts how many are repeated."""
        cosine = 0 if self.direction is None or older.direction is None else self.direction @ older.direction
        if cosine and len(older.text) > FEW_WORDS:
            return float(cosine)
        return max(float(cosine), len(self.terms & older.terms) / max(len(older.terms), 2))


def find_updates(statements: Sequence[Statement], question: str, idfs: Mapping[str, float]) -> dict[int, int]:
    """Map the place of each outdated statement to that of the one that most clearly updates it."""
    named = {(value.kind, value.text) for value in find_values(question)}
    idfs = {term: max(idf, LEAST_IDF) for term, idf in idfs.items()}
    updates: dict[int, int] = {}
    for place, older in enumerate(statements):
        strengths = [_strength(newer, older, idfs, named) for newer in statements]
        if max(strengths) > 0:
            updates[place] = strengths.index(max(strengths))
    return updates


def newer_first(size: int, updates: Mapping[int, int]) -> list[int]:
    """The places 0 to `size` in order, but with each update brought up to stand before what it outdates."""
    order: dict[int, None] = {}
    for place in range(size):
        chain = [place]
        while chain[-1] in updates:
            chain.append(updates[chain[-1]])
        order |= dict.fromkeys(reversed(chain))
    return list(order)


def _strength(
    newer: Statement, older: Statement, idfs: Mapping[str, float], named: set[tuple[str, str]]
) -> float:
    """How far the two are more alike than the signs of an update require. Above 0, it is one."""
    if newer.said_at <= older.said_at or newer.speaker_key != older.speaker_key:
        return 0
    if (likeness := newer.likeness(older)) < ALIKE_WITH_BOTH:
        return 0
    alike_for_change = ALIKE_WITH_CHANGE if newer.speaker_key is None else ALIKE_WITH_SPOKEN_CHANGE
    swapped = swaps_a_name(older.text, newer.text) or swaps_a_setting(older.text, newer.text)
    if not (swapped or (likeness > alike_for_change and newer.changes) or (newer.values and older.values)):
        return 0  # Most pairs end here, before their words are analysed.
    subject = newer.terms & older.terms & idfs.keys()
    weight, asked = (sum(idfs.get(term, 0) for term in terms) for terms in (subject, older.terms))
    if not subject or weight < max(SAME_SUBJECT * asked, LEAST_SUBJECT * sum(idfs.values())):
        return 0
    if swapped and (older.terms - newer.terms).isdisjoint(idfs):  # Unless it asks about the older one.
        return likeness - ALIKE_WITH_BOTH
    if newer.speaker_key is None and tell_of_two_things(older.text, newer.text, newer.language, named):
        return 0
    # A value that the question names says which thing is meant, as in "invoice 1041".
    was = older.values_near(subject) - named
    fresh = newer.values_near(subject) - {(value.kind, value.text) for value in older.values}
    differs = not {kind for kind, _ in was}.isdisjoint(kind for kind, _ in fresh)
    changed = any(newer.is_near(place, subject) for place in newer.changes)
    if differs:
        return likeness - (ALIKE_WITH_BOTH if changed else ALIKE_WITH_VALUE)
    return likeness - alike_for_change if changed else 0
