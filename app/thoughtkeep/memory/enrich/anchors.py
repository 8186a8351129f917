"""Counting each date from when its words were written: an edit's "tomorrow" is the day after that edit."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from difflib import get_close_matches
from itertools import islice, pairwise

from thoughtkeep.language.dates import DatePhrase
from thoughtkeep.memory.graph.names.patterns import prose_of
from thoughtkeep.memory.thoughts.schemas import Version

FindDates = Callable[[str, datetime], list[DatePhrase]]

# Rougher than `split_sentences`, and far quicker: every version is cut this way.
_BREAK = re.compile(r"\n|[.!?](?<=[a-z]{3}.) (?=[A-ZÄÖÜ])")
_WORD = re.compile(r"\w+")
_CONTEXT = 60
_SENTENCE = 300
# Less alike than this, the words around a date tell of something else.
_SAME_MATTER = 0.3
_MOST_COMPARED = 200


@dataclass(slots=True)
class _Trail:
    """A phrase of the present text, as it is followed back through the versions."""

    sentence: str
    phrase: DatePhrase
    """Where it lies in that sentence, and what it would mean at the time of capture."""
    written_at: datetime | None = None
    reworded_at: list[datetime] = field(default_factory=list)
    """Edits that kept its day, but gave it another hour or another matter. Newest first."""


def dates_as_written(
    prose: str, captured_at: datetime, versions: Iterable[Version], find: FindDates
) -> list[DatePhrase]:
    """The dates of a text, those written last first. `versions` are newest first, from this text on."""
    dates = find(prose, captured_at)
    edges = [0, *(found.end() for found in _BREAK.finditer(prose))]
    sentences = _BREAK.split(prose)
    places = [bisect_right(edges, each.span[0]) - 1 for each in dates]
    trails = [
        _Trail(sentences[at], _shifted(each, -edges[at])) for each, at in zip(dates, places, strict=True)
    ]
    followed = trails
    for newer, older in pairwise(versions):
        if not followed:
            break
        earlier = _BREAK.split(prose_of(older.text))
        _step_back(followed, Counter(sentences), Counter(earlier), newer.written_at, captured_at, find)
        followed, sentences = [each for each in followed if each.written_at is None], earlier

    def settled(phrase: DatePhrase, trail: _Trail, at: int) -> tuple[datetime, DatePhrase]:
        def read(anchor: datetime) -> DatePhrase:
            start = max(edges[at], phrase.span[0] - _SENTENCE)
            own = _shifted_all(find(prose[start : phrase.span[1] + _SENTENCE], anchor), start)
            return _overlapping(own, phrase) or phrase

        anchor = trail.written_at or captured_at
        meant = read(anchor) if trail.written_at else phrase
        for moment in reversed(trail.reworded_at):
            if anchor < meant.end <= moment:  # Nobody moves a plan to a time that is over.
                anchor, meant = moment, read(moment)
        return anchor, meant if anchor == captured_at else replace(meant, written_at=anchor)

    anchored = map(settled, dates, trails, places)
    return [phrase for _, phrase in sorted(anchored, key=lambda each: each[0], reverse=True)]


def _step_back(
    trails: list[_Trail],
    newer: Counter[str],
    older: Counter[str],
    edited_at: datetime,
    captured_at: datetime,
    find: FindDates,
) -> None:
    """Move each trail to the older version, or end it at this edit."""
    seen, touched = Counter[tuple[str, tuple[int, int]]](), []
    for trail in trails:
        seen[place := (trail.sentence, trail.phrase.span)] += 1
        if seen[place] > older[trail.sentence]:
            touched.append(trail)
    if not touched:
        return
    gone = [(each, find(each, captured_at)) for each in islice((older - newer).elements(), _MOST_COMPARED)]
    former = [_Trail(sentence, phrase) for sentence, phrases in gone for phrase in phrases][:_MOST_COMPARED]
    pairs = [
        (_alike(trail, was), trail.phrase.end == was.phrase.end, number, other)
        for number, trail in enumerate(touched)
        for other, was in enumerate(former)
        if trail.phrase.start.date() == was.phrase.start.date()
    ]
    unmatched, free = dict(enumerate(touched)), dict(enumerate(former))
    for alike, same_time, number, other in sorted(pairs, key=lambda pair: pair[:2], reverse=True):
        if number in unmatched and other in free:
            trail, was = unmatched.pop(number), free.pop(other)
            if alike < _SAME_MATTER or not same_time:
                trail.reworded_at.append(edited_at)
            trail.sentence, trail.phrase = was.sentence, was.phrase
    dateless = [sentence for sentence, phrases in gone if not phrases]
    for trail in unmatched.values():
        if misspelt := _misspelt(trail, dateless):
            trail.sentence = misspelt
        else:
            trail.written_at = edited_at


def _misspelt(trail: _Trail, sentences: list[str]) -> str | None:
    """The sentence that held this phrase already, spelt so that it was not read as a date."""
    words, around = _WORD.findall(trail.phrase.text.lower())[:10], _around(trail)
    for sentence in sentences[:5]:
        near = sentence[max(0, trail.phrase.span[0] - _CONTEXT) : trail.phrase.span[1] + _CONTEXT].lower()
        if _share(around, _trigrams(near)) >= _SAME_MATTER and all(
            get_close_matches(word, _WORD.findall(near), 1, 0.8) for word in words
        ):
            return sentence
    return None


def _alike(one: _Trail, other: _Trail) -> float:
    return _share(_around(one), _around(other))


def _around(trail: _Trail) -> frozenset[str]:
    start, end = trail.phrase.span
    return _trigrams(
        f"{trail.sentence[max(0, start - _CONTEXT) : start]} {trail.sentence[end : end + _CONTEXT]}"
    )


def _trigrams(text: str) -> frozenset[str]:
    return frozenset(
        word[at : at + 3] for word in _WORD.findall(text.lower()) for at in range(max(1, len(word) - 2))
    )


def _share(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / min(len(one), len(other)) if one and other else float(one == other)


def _shifted(phrase: DatePhrase, by: int) -> DatePhrase:
    return replace(phrase, span=(phrase.span[0] + by, phrase.span[1] + by))


def _shifted_all(phrases: Iterable[DatePhrase], by: int) -> Iterator[DatePhrase]:
    return (_shifted(each, by) for each in phrases)


def _overlapping(phrases: Iterable[DatePhrase], phrase: DatePhrase) -> DatePhrase | None:
    found = (each for each in phrases if each.span[0] < phrase.span[1] and phrase.span[0] < each.span[1])
    return min(found, key=lambda each: each.span != phrase.span, default=None)
