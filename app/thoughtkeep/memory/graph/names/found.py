"""A name found in a text, and the form in which two names count as the same."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from thoughtkeep.language.words import fold

LONGEST_LABEL = 200

_WORD = re.compile(r"\w[\w\u0300-\u036f\u0900-\u0963\u0966-\u0dff]*(?:\+\+|#(?!\w))?")


@dataclass(frozen=True, slots=True)
class FoundName:
    """A name at `text[start:stop]`. Its label may differ from that in case, or lack a title."""

    label: str
    type: str
    start: int
    stop: int


class Word(NamedTuple):
    """A word of a text, folded, and where it lies."""

    folded: str
    start: int
    stop: int


def words_of(text: str) -> list[Word]:
    """Return the words of a text."""
    return [Word(fold(match[0]), *match.span()) for match in _WORD.finditer(text)]


def name_key(label: str) -> str:
    """Return a name without case, accents or punctuation. A path or an address keeps its punctuation."""
    if "/" in label:
        return fold(label).replace(" ", "")
    return " ".join(fold(word) for word in _WORD.findall(label)) or label


def anchor(key: str) -> str:
    """Return the word by which a name is looked up."""
    return key.partition(" ")[0]


def without_overlaps(*ranks: Iterable[FoundName]) -> list[FoundName]:
    """Of names that overlap keep the one of the earlier rank, then the longer, then the one listed first."""
    taken: set[int] = set()
    kept: list[FoundName] = []
    for rank in ranks:
        for name in sorted(rank, key=lambda name: name.start - name.stop):
            places = range(name.start, name.stop)
            if len(name.label) <= LONGEST_LABEL and taken.isdisjoint(places):
                taken.update(places)
                kept.append(name)
    return sorted(kept, key=lambda name: name.start)
