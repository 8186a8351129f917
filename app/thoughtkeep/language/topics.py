"""Telling two short statements of one form apart by what they are about: the front door, or the back door."""

import re
from collections.abc import Set
from typing import NamedTuple

from thoughtkeep.language.claims import LONGEST_STATE, Value, find_changes, find_values
from thoughtkeep.language.words import Word, content_words, fold

_OWN = "my"
_QUALIFIER = re.compile(r"([\w'’]+)[ -](?:new |(now) )?$", re.IGNORECASE)


class _Side(NamedTuple):
    """One of the two statements. Its `own` words are those that the other lacks."""

    text: str
    own: list[Word]
    shared: list[Word]
    values: list[Value]


def tell_of_two_things(older: str, newer: str, language: str, named: Set[tuple[str, str]]) -> bool:
    """Whether each says which one it means, and they differ. `named` holds a question's values."""
    if max(len(older), len(newer)) > LONGEST_STATE:
        return False
    sides = _compare(older, newer, language)
    first, second = map(_qualifier, sides)
    if _OWN in (first, second):  # "My rent" may be "the monthly rent", but is not "Kim's rent".
        return any(each.endswith(("'s", "’s")) for each in (first, second))
    if first and second:
        return True
    # The older has the number that was asked for, and the newer another in its place: "invoice 1042".
    was, now = (side.values[:-1] for side in sides)
    if was and now and was[0].kind == now[0].kind == "number" and was[0][:2] in named:
        return was[0].text != now[0].text
    # German capitalises every noun.
    return language != "de" and all(map(_has_own_name, sides))


def _compare(older: str, newer: str, language: str) -> list[_Side]:
    analysed = [(text, content_words(text, language)) for text in (older, newer)]
    common = set.intersection(*({word.term for word in words} for _, words in analysed))
    return [
        _Side(
            text,
            own=[word for word in words if word.term not in common],
            shared=[word for word in words if word.term in common],
            values=find_values(text),
        )
        for text, words in analysed
    ]


def _qualifier(side: _Side) -> str:
    """The word of its own that stands just before the first word that the two share, if any."""
    before = side.shared and _QUALIFIER.search(side.text, 0, side.shared[0].start)
    if not before or find_changes(before[1]) or before[1][0].isdigit():
        return ""
    if before[2] and not side.values:  # In "Postgres now holds the orders", it is what changed.
        return ""
    if (word := fold(before[1])) in ("my", "our"):
        return _OWN
    return word if any(each.start == before.start() for each in side.own) else ""


def _has_own_name(side: _Side) -> bool:
    """Whether a name that the other lacks comes before the value, and before any word of change."""
    starts = [value.start for value in side.values]
    end = min([max(starts, default=0), *find_changes(side.text)])
    return any(
        0 < word.start < end and word.start not in starts and side.text[word.start].isupper()
        for word in side.own
    )
