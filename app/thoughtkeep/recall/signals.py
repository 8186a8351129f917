"""The named signals of each candidate: pure functions of the evidence.

None is scaled by the pool's spread, so a store of three thoughts is ranked as soundly as one of thousands.
"""

from collections.abc import Iterable
from datetime import timedelta
from functools import cached_property

import numpy as np

from thoughtkeep.language.cues import Cue, cues_asked
from thoughtkeep.ontology import decay
from thoughtkeep.recall.evidence import Evidence
from thoughtkeep.recall.keywords import K1, B
from thoughtkeep.recall.matching import (
    Values,
    cosines,
    passage_vectors,
    phrase_shares,
    term_counts,
    word_matches,
)

Signals = dict[str, Values]

# What the thought before, the one after and the second before add to a thought's own term counts,
WINDOW_TERMS = (0.5, 0.3, 0.3)
# and how much of a word's match in each counts as its own.
WINDOW_WORDS = (0.9, 0.8, 0.8)
MOST_QUERY_WORDS = 32
# The pool's mean starts from this many copies of the background, which steadies it in a small store.
BACKGROUND_VOTES = 5
# A thought with no vectors yet is taken to match in meaning as well as it covers the query's terms.
MEANING_OF_FULL_COVER = 0.6
WORDS_OF_NO_COVER, WORDS_OF_FULL_COVER = 0.2, 0.6
AFTERMATH_DAYS = 5
RECENCY_HALF_LIFE_DAYS = 30

_DAY = timedelta(days=1).total_seconds()


def compute_signals(evidence: Evidence) -> Signals:
    """A value of each signal for each candidate, in the pool's order."""
    threads = _Threads(evidence)
    signals = _keyword_signals(evidence, threads)
    signals |= _meaning_signals(evidence, threads, signals["cover"])
    signals |= {
        "thread_meaning": threads.best(signals["meaning"]),
        "thread_words": threads.best(signals["window_words"]),
        "thread_keywords": threads.best(signals["window_keywords"]),
    }
    signals |= _manner_signals(evidence, threads)
    return signals | _time_signals(evidence) | _link_signals(evidence) | _worth_signals(evidence)


class _Threads:
    """Who stands next to whom among the candidates. A thought with no thread is a thread of one."""

    def __init__(self, evidence: Evidence) -> None:
        self.pool = evidence.pool
        size = len(self.pool)
        places = {each.id: place for place, each in enumerate(self.pool)}
        # The place `size` stands for a neighbour that is not in the pool.
        before, after = [size] * (size + 1), [size] * (size + 1)
        for place, each in enumerate(self.pool):
            if each.before in places:
                before[place], after[places[each.before]] = places[each.before], place
            if each.after in places:
                after[place], before[places[each.after]] = places[each.after], place
        self.window = np.array([before[:size], after[:size], [before[place] for place in before[:size]]])

    def around(self, values: Values) -> Values:
        """The values of the thought before, the one after and the second before; 0 where there is none."""
        return np.concatenate([values, np.zeros_like(values[:1])]).take(self.window, axis=0)

    def windowed(self, values: Values) -> Values:
        return values + sum(
            share * near for share, near in zip(WINDOW_TERMS, self.around(values), strict=True)
        )

    def best(self, values: Values) -> Values:
        """For each candidate, the highest value in its thread."""
        highest = np.full(len(values), -np.inf)
        np.maximum.at(highest, self._groups, values)
        return highest.take(self._groups)

    @cached_property
    def _groups(self) -> np.ndarray:
        firsts: dict[int, int] = {}
        return np.array(
            [
                place if each.thread_key is None else firsts.setdefault(each.thread_key, place)
                for place, each in enumerate(self.pool)
            ]
        )


def _keyword_signals(evidence: Evidence, threads: _Threads) -> Signals:
    keywords = evidence.keywords
    counts = term_counts(evidence.pool, keywords.keys)
    lengths = _values(each.length for each in evidence.pool) / keywords.mean_length
    shares = _shares(keywords.idfs)
    identifiers = _values(not term.isalpha() and not term.isdigit() for term in keywords.terms)

    def bm25(counts: Values, lengths: Values) -> Values:
        saturated = counts * (K1 + 1) / (counts + K1 * (1 - B + B * lengths)[:, None])
        return np.asarray(saturated @ shares)

    return {
        "keywords": bm25(counts, lengths),
        "window_keywords": bm25(threads.windowed(counts), threads.windowed(lengths)),
        "cover": (counts > 0) @ shares,
        "identifier": (counts > 0) @ _shares(shares * identifiers),
    }


def _meaning_signals(evidence: Evidence, threads: _Threads, cover: Values) -> Signals:
    pool, query = evidence.pool, evidence.meaning
    embedded = np.array([each.sketch is not None for each in pool])
    meaning = cover * MEANING_OF_FULL_COVER
    contrast = meaning.copy()
    if query and embedded.any():
        vectors = passage_vectors(pool)
        meaning[embedded] = cosines(vectors, query.direction, query.centre)
        middle = (vectors.sum(axis=0) + BACKGROUND_VOTES * query.centre) / (len(vectors) + BACKGROUND_VOTES)
        contrast[embedded] = cosines(vectors, query.vector - middle, middle)
    guessed = WORDS_OF_NO_COVER + (WORDS_OF_FULL_COVER - WORDS_OF_NO_COVER) * meaning / MEANING_OF_FULL_COVER
    matches, shares = guessed[:, None], np.ones(1)
    if query and query.words is not None and query.terms:
        known = dict(zip(evidence.keywords.terms, evidence.keywords.idfs, strict=True))
        idfs = _values(known.get(term, 1.0) for term in query.terms)
        rarest = np.argsort(-idfs, kind="stable")[:MOST_QUERY_WORDS]
        matches = np.where(embedded[:, None], word_matches(pool, query.words[rarest]), matches)
        shares = _shares(idfs[rarest])
    nearby = (threads.around(matches) * np.array(WINDOW_WORDS)[:, None, None]).max(axis=0)
    return {
        "meaning": meaning,
        "contrast": contrast,
        "previous_meaning": threads.around(np.maximum(meaning - meaning.mean(), 0))[0],
        "words": matches @ shares,
        "window_words": np.maximum(matches, nearby) @ shares,
        "phrase": phrase_shares(pool, query.terms if query else []),
    }


def _manner_signals(evidence: Evidence, threads: _Threads) -> Signals:
    """Who says it, how, and whether it is the kind of thing that the question asks for."""
    pool = evidence.pool
    cues = np.array([each.sketch.cues if each.sketch else 0 for each in pool])
    asked = cues_asked(evidence.text)
    spoken = np.array([bool(each.sketch and each.thread_key and each.speaker_key) for each in pool])

    def has(cue: Cue) -> Values:
        return np.asarray((cues & cue.value) > 0, np.float64)

    def in_talk(values: Values) -> Values:
        # Centred, so that turns of a conversation as a whole neither gain nor lose against plain notes.
        return (values - values[spoken].mean()) * spoken if spoken.any() else np.zeros(len(pool))

    length = np.log1p(_values(each.length for each in pool))
    return {
        "speaker": _values(each.speaker_key in evidence.speaker_keys for each in pool),
        "gives_time": has(Cue.TIME & asked),
        "gives_number": has(Cue.NUMBER & asked),
        "gives_name": has(Cue.NAME & asked),
        "length": length,
        "novelty": in_talk(np.log1p(_values(each.sketch.novelty if each.sketch else 0 for each in pool))),
        "first_person": in_talk(has(Cue.FIRST_PERSON)),
        "question": in_talk(has(Cue.ENDS_IN_QUESTION)),
        "answer": in_talk(threads.around(has(Cue.HOLDS_QUESTION))[0]),
        "opening": in_talk(_values(each.opens_thread for each in pool)),
    }


def _time_signals(evidence: Evidence) -> Signals:
    captured = _values(each.captured_at.timestamp() for each in evidence.pool)
    during = after = np.zeros(len(captured))
    for start, end in evidence.times.periods:
        days_late = (captured - end.timestamp()) / _DAY
        during = np.maximum(during, (captured >= start.timestamp()) & (days_late < 0))
        after = np.maximum(after, (days_late >= 0) * np.exp(-np.abs(days_late) / AFTERMATH_DAYS))
    with_events = set(evidence.times.with_events)
    event = _values(each.id in with_events for each in evidence.pool)
    age = np.abs(evidence.as_of.timestamp() - captured) / _DAY
    return {
        "time": np.maximum(during, event),
        "soon_after": after * (1 - np.maximum(during, event)),
        "event": event,
        "recency": 0.5 ** (age / RECENCY_HALF_LIFE_DAYS),
    }


def _link_signals(evidence: Evidence) -> Signals:
    places = {each.id.int: place for place, each in enumerate(evidence.pool)}
    signals = {
        name: np.zeros(len(places))
        for name in ("entity", "centrality", "specificity", "community", "neighbour")
    }

    def lift(name: str, members: list[int], value: float) -> None:
        signals[name][members] = np.maximum(signals[name][members], value)

    for entity in evidence.entities:
        members = [places[each.int] for each in entity.thoughts if each.int in places]
        signals["entity"][members] += 1 / len(evidence.entities)
        lift("centrality", members, entity.centrality)
        lift("specificity", members, entity.specificity)
    for route in evidence.routes:
        lift(route.kind, [places[each.int] for each in route.thoughts if each.int in places], 1 / route.rank)
    return signals


def _worth_signals(evidence: Evidence) -> Signals:
    """What use and feedback have said of a thought. One that was never used does not fade here."""
    salience = (
        decay.salience(
            each.salience, captured_at=each.captured_at, last_used_at=each.last_used_at, now=evidence.now
        )
        if each.salience
        else decay.DEFAULT_SALIENCE
        for each in evidence.pool
    )
    return {
        "salience": np.log(np.maximum(_values(salience), decay.DEFAULT_SALIENCE)),
        "importance": _values(each.importance for each in evidence.pool),
        "confidence": _values(each.confidence for each in evidence.pool),
    }


def _values(values: Iterable[float]) -> Values:
    return np.fromiter(values, np.float64)


def _shares(weights: Iterable[float]) -> Values:
    values = _values(weights)
    return values / (values.sum() or 1)
