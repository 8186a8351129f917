"""Cutting text into sentences, and telling English from German."""

import re
from typing import NamedTuple

from thoughtkeep.language import english, german

_BOUNDARY = re.compile(r"(?<=[.!?…])[\"'”’)]?[ \t]+|(?<=[。！？])|\n")
_ABBREVIATION = re.compile(
    r"(?:\b(?:mr|mrs|ms|dr|prof|st|vs|etc|approx|appt|inc|ltd|e\.g|i\.e|jan|feb|aug|sept?|oct|okt|nov|dec"
    r"|incl|excl|esp"
    r"|dez|bzw|ca|ggf|evtl|inkl|usw|nr|hr|fr|str|z\.b|[^\W\d_])|(?:^|[\s(–-])(?:\d\d?\.)?\d\d?)\.$",
    re.IGNORECASE,
)
# "He turned 40. Then…" ends a sentence, "am 3. Mai" and "1. Buy milk" do not.
_NUMBER_THAT_ENDS = re.compile(r"\S\s+\d\d?\.$")
_MONTH_OR_RANGE = re.compile(
    r"(?:Jan|Feb|Mär|Apr|Mai|Ju[nl]|Aug|Sep|Okt|Nov|Dez|Geburtstag|Stock|[a-zäöü\d])"
)
_LONGEST_ABBREVIATION = 12
_PAUSE = re.compile(r"[,;] | [-–—] ")

_WORD = re.compile(r"[^\W\d_]+")
_TELLTALES = {"en": english.TELLTALES, "de": german.TELLTALES}
_SAMPLE = 2000
_CLEAR_LEAD = 2


class Sentence(NamedTuple):
    """A sentence, and where it lies in its text."""

    text: str
    start: int
    stop: int


def split_sentences(text: str) -> list[Sentence]:
    """Return the sentences of a text; a line break always ends one."""
    sentences: list[Sentence] = []
    start = 0
    for boundary in _BOUNDARY.finditer(text):
        if boundary[0] != "\n" and _continues(text, start, boundary):
            continue
        _append(sentences, text, start, boundary.end())
        start = boundary.end()
    _append(sentences, text, start, len(text))
    return sentences


def split_clauses(text: str, longest: int) -> list[Sentence]:
    """Return the sentences of a text, those longer than this cut at their commas, semicolons and dashes."""
    clauses: list[Sentence] = []
    for _, start, stop in split_sentences(text):
        for pause in _PAUSE.finditer(text, start, stop) if stop - start > longest else ():
            _append(clauses, text, start, pause.start())
            start = pause.end()
        _append(clauses, text, start, stop)
    return clauses


def language_of(text: str, language: str) -> str:
    """Return the account's language, unless the text is clearly in English or German instead."""
    words = _WORD.findall(text[:_SAMPLE].lower())
    english, german = (len(telltales.intersection(words)) for telltales in _TELLTALES.values())
    if language in _TELLTALES and abs(english - german) >= _CLEAR_LEAD:
        return "en" if english > german else "de"
    return language


def _continues(text: str, start: int, boundary: re.Match[str]) -> bool:
    tail = text[max(start, boundary.start() - _LONGEST_ABBREVIATION) : boundary.start()]
    if _NUMBER_THAT_ENDS.search(tail):
        return bool(_MONTH_OR_RANGE.match(text, boundary.end()))
    return bool(_ABBREVIATION.search(tail))


def _append(sentences: list[Sentence], text: str, start: int, stop: int) -> None:
    piece = text[start:stop]
    if stripped := piece.strip():
        start += len(piece) - len(piece.lstrip())
        sentences.append(Sentence(stripped, start, start + len(stripped)))
