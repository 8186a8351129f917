"""What the local models do not know of software: that VAT is money, and that bun takes the place of pnpm."""

import re
from collections import defaultdict
from functools import cache, lru_cache
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

import Stemmer

from thoughtkeep.language.words import fold

_WORD = re.compile(r"[^\W_]+")
_LONGEST_STEMMED = 40
# The chance that a text with one such word is about its subject.
_SURE, _DOUBTFUL = 0.75, 0.3


class Rival(NamedTuple):
    group: str
    name: str
    subject: str = ""


class _Table(NamedTuple):
    subjects: dict[tuple[str, ...], dict[str, float]]
    rivals: dict[tuple[str, ...], set[Rival]]


def plain_words(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def subjects_of(text: str) -> dict[str, float]:
    """Each subject that a text touches, and how surely."""
    stems, known = [stem(word) for word in plain_words(text)], _table().subjects
    found: dict[str, float] = {}
    for phrase in filter(known.__contains__, {*zip(stems), *pairwise(stems)}):
        for subject, chance in known[phrase].items():
            found[subject] = 1 - (1 - found.get(subject, 0)) * (1 - chance)
    return found


def rivals_named(*words: str) -> set[Rival]:
    """What these plain words are the name of."""
    return _table().rivals.get(words, set())


def stem(word: str) -> str:
    return _stem(word) if len(word) <= _LONGEST_STEMMED else word


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    return str(Stemmer.Stemmer("english", 0).stemWord(word))


@cache
def _table() -> _Table:
    table, subject = _Table(defaultdict(dict), defaultdict(set)), ""
    lines = files(__package__).joinpath("software.txt").read_text(encoding="utf-8").splitlines()
    for number, (head, *entries) in enumerate(line.replace(": ", " : ", 1).split() for line in lines):
        if head == "=":
            spellings = [(each, entry) for entry in entries for each in entry.split("/")]
            for spelling, entry in spellings:
                table.rivals[tuple(plain_words(spelling))].add(Rival(lines[number], entry, subject))
            entries = [spelling for spelling, _ in spellings]
        elif head == "#":
            continue
        else:
            subject, entries = lines[number].partition(":")[0], entries[entries.index(":") + 1 :]
        for entry in entries:
            chance = _DOUBTFUL if entry.startswith("?") else _SURE
            table.subjects[tuple(map(stem, plain_words(entry)[:2]))][subject] = chance
    return table
