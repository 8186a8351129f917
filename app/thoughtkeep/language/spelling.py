"""Which stored words someone may have meant: by a typo, by a word's start, or by a part of a compound."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, get_args

from thoughtkeep.language.words import analyse, content_words, fold

Part = Literal["short_start", "long_start", "short_end", "long_end", "first_half", "second_half"]
PARTS: tuple[Part, ...] = get_args(Part)

# These write "tax return" as one word.
COMPOUNDING = frozenset({"da", "de", "et", "fi", "hu", "nl", "no", "sv"})
MOST_BYTES = 64
_SHORT_START, _LONG_START = 3, 5
_SHORT_END, _LONG_END = 4, 7
_LEAST_FOR_A_TYPO, _LEAST_FOR_A_WRONG_INITIAL, _LEAST_FOR_TWO_TYPOS = 5, 7, 9
_LEAST_REST_OF_A_COMPOUND = 3
# What a near word is worth, where the word itself is worth 1.
_ONE_TYPO, _TWO_TYPOS = 0.7, 0.5
_ANY_PART, _WHOLE_PART = 0.3, 0.8
JOINED_PART = 0.4
# A stemmer cuts more off a long word. Behind these syllables, a word is stemmed as the end of a compound is.
_COMPOUND_START = "abab"


@dataclass(frozen=True, slots=True)
class Typed:
    """A word of a query, and the ways in which a stored word may be near it."""

    spelling: str
    unfinished: bool
    mistyped: bool
    ending: str | None
    """How the term of a compound with this word would end."""


def spellings(text: str, language: str) -> dict[str, str]:
    """The text's folded words and codes, each with its term."""
    found = {fold(text[word.start : word.end]): word.term for word in content_words(text, language)}
    found |= {term: term for term in analyse(text, language) if not term.isalnum() and term not in found}
    return {
        spelling: term
        for spelling, term in found.items()
        if len(spelling) >= _SHORT_START and len(spelling.encode()) <= MOST_BYTES
    }


def parts_of(spelling: str, term: str) -> dict[Part, str]:
    """What a word is filed under."""
    first, second = _halves(spelling, len(spelling))
    return {
        "short_start": spelling[:_SHORT_START],
        "long_start": spelling[:_LONG_START],
        "short_end": term[-_SHORT_END:],
        "long_end": term[-_LONG_END:],
        "first_half": first,
        "second_half": second,
    }


def as_typed(spelling: str, language: str, *, known: bool, terse: bool) -> Typed:
    """A word that the store has is taken as meant. In a whole sentence, so is one of three letters."""
    letters = spelling.isalpha()
    telling = len(spelling) > _SHORT_START or (not spelling.isdigit() and (terse or not letters))
    ending = None
    if letters and language in COMPOUNDING:
        stem = "".join(analyse(_COMPOUND_START + spelling, language)[:1]).removeprefix(_COMPOUND_START)
        ending = stem if len(stem) >= _SHORT_END else None
    # A code or a number that is off by one character is another one.
    return Typed(spelling, (telling and not known) or ending is not None, letters and not known, ending)


def parts_to_try(typed: Typed) -> Iterator[tuple[Part, str]]:
    """Where the words that are near this one are filed."""
    spelling, ending = typed.spelling, typed.ending
    if typed.unfinished:
        long = len(spelling) >= _LONG_START
        yield ("long_start", spelling[:_LONG_START]) if long else ("short_start", spelling[:_SHORT_START])
    if ending:
        long = len(ending) >= _LONG_END
        yield ("long_end", ending[-_LONG_END:]) if long else ("short_end", ending[-_SHORT_END:])
    if typed.mistyped:
        for length in range(max(len(spelling) - 1, _LEAST_FOR_A_TYPO - 1), len(spelling) + 2):
            first, second = _halves(spelling, length)
            yield "first_half", first
            yield "second_half", second


def nearness(typed: Typed, stored: str, language: str) -> float:
    """What a stored word is worth in place of the typed one: less than 1, and 0 if it is not near."""
    spelling = typed.spelling
    share = _ANY_PART + (_WHOLE_PART - _ANY_PART) * len(spelling) / len(stored)
    longer = len(stored) - len(spelling)
    worth = [0.0]
    if typed.unfinished and longer > 0 and stored.startswith(spelling):
        worth.append(share)
    if typed.ending and longer > 0:
        term = "".join(analyse(stored, language)[:1])
        if term[_LEAST_REST_OF_A_COMPOUND:].endswith(typed.ending):
            worth.append(share)
    length = max(len(spelling), len(stored))
    plausible = length >= (_LEAST_FOR_A_TYPO if spelling[0] == stored[0] else _LEAST_FOR_A_WRONG_INITIAL)
    if typed.mistyped and plausible and stored.isalpha():
        if _within(1, spelling, stored):
            worth.append(_ONE_TYPO)
        elif length >= _LEAST_FOR_TWO_TYPOS and _within(2, spelling, stored):
            worth.append(_TWO_TYPOS)
    return max(worth)


def joined_words(typed: Typed, language: str) -> Iterator[tuple[str, str]]:
    """The terms of each pair of words that this one could be made of."""
    spelling = typed.spelling
    for cut in range(_SHORT_END, len(spelling) - _SHORT_END + 1) if typed.mistyped else ():
        first, second = analyse(spelling[:cut], language), analyse(spelling[cut:], language)
        if first and second:
            yield first[0], second[0]


def _halves(spelling: str, length: int) -> tuple[str, str]:
    """The halves that a word of this length would have, if it began or ended like this one.

    The middle letter is in neither, so one typo, two swapped letters included, leaves a half whole.
    """
    middle = length // 2
    return f"{length}:{spelling[:middle]}", f"{length}:{spelling[middle + 1 - length :]}"


def _within(typos: int, one: str, other: str) -> bool:
    """A typo is a letter that is wrong, missing, added or swapped with the next."""
    if abs(len(one) - len(other)) > typos:
        return False
    same = next((at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1]), None)
    if same is None or not typos:
        return same is None
    one, other = one[same:], other[same:]
    rests = [(one[1:], other[1:]), (one[1:], other), (one, other[1:])]
    if one[:2] == other[1::-1]:
        rests.append((one[2:], other[2:]))
    return any(_within(typos - 1, *rest) for rest in rests)
