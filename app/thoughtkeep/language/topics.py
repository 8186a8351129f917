"""Telling two short statements of one form apart by what they are about: the front door, or the back door."""

import re
from collections.abc import Set

from thoughtkeep.language.claims import LONGEST_STATE, find_changes, find_values
from thoughtkeep.language.words import Word, content_words, fold

_OWN = "my"
_QUALIFIER = re.compile(r"([\w'’]+)[ -](?:new |(now) )?$", re.IGNORECASE)


def tell_of_two_things(older: str, newer: str, language: str, named: Set[tuple[str, str]]) -> bool:
    """Whether each says which one it means, and they differ. `named` holds a question's values."""
    if max(len(older), len(newer)) > LONGEST_STATE:
        return False
    pairs = (older, newer), (newer, older)
    first, second = (_qualifier(text, other, language) for text, other in pairs)
    if _OWN in (first, second):  # "My rent" may be "the monthly rent", but is not "Kim's rent".
        return any(each.endswith(("'s", "’s")) for each in (first, second))
    if first and second:
        return True
    # The older has the number that was asked for, and the newer another in its place: "invoice 1042".
    was, now = (find_values(text)[:-1] for text in (older, newer))
    if was and now and was[0].kind == now[0].kind == "number" and was[0][:2] in named:
        return was[0].text != now[0].text
    # German capitalises every noun.
    return language != "de" and all(_has_own_name(text, other, language) for text, other in pairs)


def _qualifier(text: str, other: str, language: str) -> str:
    """The word of its own that stands just before the first word that the two share, if any."""
    own = _own_words(text, other, language)
    shared = next((word for word in content_words(text, language) if word not in own), None)
    before = shared and _QUALIFIER.search(text, 0, shared.start)
    if not before or find_changes(before[1]) or before[1][0].isdigit():
        return ""
    if before[2] and not find_values(text):  # In "Postgres now holds the orders", it is what changed.
        return ""
    if (word := fold(before[1])) in ("my", "our"):
        return _OWN
    return word if any(each.start == before.start() for each in own) else ""


def _has_own_name(text: str, other: str, language: str) -> bool:
    """Whether a name that the other lacks comes before the value, and before any word of change."""
    starts = [value.start for value in find_values(text)]
    end = min([max(starts, default=0), *find_changes(text)])
    return any(
        0 < word.start < end and word.start not in starts and text[word.start].isupper()
        for word in _own_words(text, other, language)
    )


def _own_words(text: str, other: str, language: str) -> list[Word]:
    theirs = {word.term for word in content_words(other, language)}
    return [word for word in content_words(text, language) if word.term not in theirs]
