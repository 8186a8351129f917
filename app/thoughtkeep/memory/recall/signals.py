"""The named signals of each candidate: pure functions of the evidence."""

from collections.abc import Iterable, Mapping
from datetime import timedelta

import numpy as np
from numpy.typing import NDArray

from thoughtkeep.core.inference.gist import Traits
from thoughtkeep.language.cues import Cue, cues_asked
from thoughtkeep.memory.ontology import decay
from thoughtkeep.memory.recall.evidence import Evidence
from thoughtkeep.memory.recall.keywords import K1, B
from thoughtkeep.memory.recall.matching import (
    Values,
    cosines,
    passage_vectors,
    phrase_shares,
    term_counts,
    word_matches,
)
from thoughtkeep.memory.recall.threads import Threads
from thoughtkeep.memory.recall.times import NOT_PENDING
from thoughtkeep.memory.recall.weights import Style, notes_style

Signals = dict[str, Values]

# What the thought before, the one after and the second before add to a thought's own term counts,
WINDOW_TERMS = np.array([0.5, 0.3, 0.3])
# and how much of a word's match in each counts as its own.
WINDOW_WORDS = np.array([0.9, 0.8, 0.8])
MOST_QUERY_WORDS = 32
# The least match of a word that the thought has, be it only in a tag or in another of its passages.
SAME_TERM = 0.5
# These steady the pool's mean and spread in a small store, where they would turn noise into order.
BACKGROUND_VOTES = 5
LEAST_KEYWORD_SPREAD = 0.05
LEAST_WORD_SPREAD = 0.02
# A thought with no vectors yet is taken to match in meaning as well as it covers the query's terms.
MEANING_OF_FULL_COVER = 0.6
WORDS_OF_NO_COVER, WORDS_OF_FULL_COVER = 0.2, 0.6
# Terms past this many do not count against a thought, or no long note would ever be found.
LONG = 40
SAME_COSINE = 0.005  # One text, embedded in two batches, differs by less.
AFTERMATH_DAYS = 5
RECENCY_HALF_LIFE_DAYS = 30
# Of what is pending, the one in this place has lost half of the first one's lead over what is not.
PENDING_HALF_PLACE = 10
# A thought with no gist yet is taken to match by gist about as well as it does in meaning.
GIST_OF_MEANING = 1.0
# A candidate whose meaning is this far behind the best has 1/e as much say in which weights are used.
STYLE_REACH = 0.1
_OF_TRAITS = (
    "topic",
    "party",
    "lasting",
    "change",
    "preference",
    "happening",
    "intention",
    "not_yet",
    "held_then",
)

_DAY = timedelta(days=1).total_seconds()


def compute_signals(evidence: Evidence) -> Signals:
    """A value of each signal for each candidate, in the pool's order."""
    threads = Threads(evidence.pool)
    counts = term_counts(evidence.pool, evidence.keywords.keys)
    signals = _keyword_signals(evidence, threads, counts)
    signals |= _meaning_signals(evidence, signals["cover"])
    signals |= _word_signals(evidence, threads, counts, signals["meaning"])
    signals |= _manner_signals(evidence, threads, signals["contrast"])
    signals |= _time_signals(evidence)
    signals |= _gist_signals(evidence, signals)
    signals["previous_gist"] = threads.around(signals["gist"])[0]
    unranked = dict.fromkeys(("rerank", "reranked", "best_logit"), np.zeros(len(evidence.pool)))
    return signals | _worth_signals(evidence) | unranked


def styles_of(evidence: Evidence, signals: Mapping[str, Values]) -> dict[Style, float]:
    """Each style's share of the candidates that match best. The weights for notes need gists."""
    near = np.exp((signals["meaning"] - signals["meaning"].max()) / STYLE_REACH)
    alone = _values(each.thread_key is None and each.traits is not None for each in evidence.pool)
    dialogue, notes = (float(np.average(each, weights=near)) for each in (signals["dialogue"], alone))
    return {
        notes_style(evidence.language): notes,
        "dialogue": dialogue,
        "threads": max(0, 1 - notes - dialogue),
    }


def _keyword_signals(evidence: Evidence, threads: Threads, counts: Values) -> Signals:
    keywords = evidence.keywords
    lengths = _values(each.length for each in evidence.pool) / keywords.mean_length
    shares = _shares(keywords.idfs)
    identifiers = _values(not term.isalpha() and not term.isdigit() for term in keywords.terms)

    def bm25(counts: Values, lengths: Values) -> Values:
        saturated = counts * (K1 + 1) / (counts + K1 * (1 - B + B * lengths)[:, None])
        return np.asarray(saturated @ shares)

    def windowed(values: Values) -> Values:
        return np.asarray(values + np.einsum("w,w...->...", WINDOW_TERMS, threads.around(values)))

    own, window = bm25(counts, lengths), bm25(windowed(counts), windowed(lengths))
    return {
        "keywords": own,
        "previous_keywords": threads.around(own)[0],
        "window_keywords": _standardised(window, LEAST_KEYWORD_SPREAD),
        "thread_keywords": threads.best(window),
        "cover": np.minimum(counts, 1) @ shares,
        "terse_cover": np.minimum(counts, 1) @ shares / max(len(shares), 1),
        "identifier": np.minimum(counts, 1) @ _shares(shares * identifiers),
    }


def _meaning_signals(evidence: Evidence, cover: Values) -> Signals:
    """The cosine of query and passage, as seen from text in general and from the other candidates."""
    query, embedded = evidence.meaning, _embedded(evidence)
    meaning, contrast = cover * MEANING_OF_FULL_COVER, cover * MEANING_OF_FULL_COVER
    if query and embedded.any():
        vectors = passage_vectors(evidence.pool)
        middle = (vectors.sum(axis=0) + BACKGROUND_VOTES * query.centre) / (len(vectors) + BACKGROUND_VOTES)
        meaning[embedded] = cosines(vectors, query.direction, query.centre)
        contrast[embedded] = cosines(vectors, query.vector - middle, middle)
    return {
        "meaning": meaning,
        "contrast": contrast,
        "closest": 1 / (1 + np.searchsorted(np.sort(-meaning), -meaning - SAME_COSINE)),
    }


def _word_signals(evidence: Evidence, threads: Threads, counts: Values, meaning: Values) -> Signals:
    """Each word of the query takes its closest match in meaning, and these are averaged by IDF."""
    query = evidence.meaning
    guessed = WORDS_OF_NO_COVER + (WORDS_OF_FULL_COVER - WORDS_OF_NO_COVER) * meaning / MEANING_OF_FULL_COVER
    matches, shares = guessed[:, None], np.ones(1)
    if query and query.words is not None and query.terms:
        columns = {term: column for column, term in enumerate(evidence.keywords.terms)}
        known = [columns.get(term, -1) for term in query.terms]  # -1 picks the stand-in appended below.
        idfs = np.append(evidence.keywords.idfs, 1.0)[known]
        held = np.pad(np.minimum(counts, 1), ((0, 0), (0, 1)))[:, known]
        rarest = np.argsort(-idfs, kind="stable")[:MOST_QUERY_WORDS]
        closest = np.where(
            _embedded(evidence)[:, None], word_matches(evidence.pool, query.words[rarest]), matches
        )
        matches, shares = np.maximum(closest, SAME_TERM * held[:, rarest]), _shares(idfs[rarest])
    nearby = (threads.around(matches) * WINDOW_WORDS[:, None, None]).max(axis=0)
    window = np.maximum(matches, nearby) @ shares
    return {
        "words": matches @ shares,
        "window_words": _standardised(window, LEAST_WORD_SPREAD),
        "near_words": threads.near(matches) @ shares,
        "own_words": threads.near(matches, same_speaker=True) @ shares,
        "thread_words": (threads.best(window) + threads.best(matches) @ shares) / 2,
        "phrase": phrase_shares(evidence.pool, query.terms if query else []),
    }


def _manner_signals(evidence: Evidence, threads: Threads, contrast: Values) -> Signals:
    """Who says it, how, and whether it is the kind of thing that the question asks for."""
    pool = evidence.pool
    cues = np.array([each.sketch.cues if each.sketch else 0 for each in pool])
    asked = cues_asked(evidence.text)
    turns = threads.in_dialogue & _embedded(evidence)

    def has(cue: Cue) -> Values:
        return np.asarray((cues & cue.value) > 0, np.float64)

    def as_turn(values: Values) -> Values:
        # Centred, so that the turns of a dialogue as a whole neither gain nor lose against plain notes.
        return (values - values[turns].mean()) * turns if turns.any() else np.zeros(len(pool))

    return {
        "dialogue": threads.in_dialogue.astype(np.float64),
        "speaker": _values(each.speaker_key in evidence.speaker_keys for each in pool),
        "gives_time": has(Cue.TIME & asked),
        "gives_number": has(Cue.NUMBER & asked),
        "gives_name": has(Cue.NAME & asked),
        "length": np.log1p(_values(min(each.length, LONG) for each in pool)),
        "novelty": as_turn(np.log1p(_values(each.sketch.novelty if each.sketch else 0 for each in pool))),
        "first_person": as_turn(has(Cue.FIRST_PERSON)),
        "question": as_turn(has(Cue.ENDS_IN_QUESTION)),
        "opening": as_turn(_values(bool(each.sketch and each.sketch.opens_thread) for each in pool)),
        "reply": as_turn(threads.around(has(Cue.HOLDS_QUESTION))[0]),
        "answer": as_turn(threads.around(has(Cue.HOLDS_QUESTION) * np.maximum(contrast, 0))[0]),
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
    in_period = np.maximum(during, event)
    time, pending = _looking_ahead(evidence, in_period)
    return {
        "time": time,
        "pending": pending,
        "soon_after": after * (1 - in_period),
        "event": event,
        "time_cover": time * evidence.times.share,
        "recency": 0.5 ** (age / RECENCY_HALF_LIFE_DAYS),
    }


def _looking_ahead(evidence: Evidence, in_period: Values) -> tuple[Values, Values]:
    """The signals `time` and `pending`. The latter is 1 for what is, and -1 for a task that is not."""
    times, pool = evidence.times, evidence.pool
    pending = np.zeros(len(pool))
    if times.pending is None:
        return in_period, pending
    places = {each.id: place for place, each in enumerate(pool)}
    soonest_first = [places[each] for each in times.pending if each in places]
    if times.task_key is not None:
        pending -= _values(each.category_key == times.task_key for each in pool)
    pending[soonest_first] = 1
    if times.share < 1:
        return in_period, pending
    time = in_period * NOT_PENDING * (pending == 0)
    lead = (1 - NOT_PENDING) / (1 + np.arange(len(soonest_first)) / PENDING_HALF_PLACE)
    time[soonest_first] = NOT_PENDING + lead
    return time, pending


def _gist_signals(evidence: Evidence, signals: Signals) -> Signals:
    """Whether each is the kind of statement that the question wants, on its topic and of its party."""
    pool, query = evidence.pool, evidence.gist
    read = [place for place, each in enumerate(pool) if each.traits]
    found = {name: np.zeros(len(pool)) for name in _OF_TRAITS}
    found["gist"] = signals["meaning"] * GIST_OF_MEANING
    found["listed_time"] = signals["time"] * evidence.asks("time", "all")
    found["named"] = signals["cover"] * evidence.asks("about")
    if not (query and read):
        return found
    traits = Traits.unpack_rows([each.traits for each in pool if each.traits])
    standing = traits.lasting * evidence.asks("present", "past")
    another, asked_of_another = traits.flag("of_another"), query.traits.flag("of_another")
    written = _values(pool[place].captured_at.timestamp() for place in read)
    until = evidence.moment
    values = {
        "gist": np.einsum("nd,d->n", evidence.gists[read], query.vector),
        "topic": standing * np.einsum("nt,t->n", traits.topics, query.traits.topics),
        "party": -standing * np.abs(another - asked_of_another),
        "lasting": standing,
        "change": traits.flag("reports_change") * evidence.asks("present"),
        "preference": traits.kind("preference") * evidence.asks("request"),
        "happening": traits.kind("happening") * evidence.asks("last", "all", "time"),
        "intention": -traits.kind("task", "wish") * (1 - evidence.asks("about", "time")),
        "not_yet": -standing * (written > until.timestamp()),
        "held_then": standing
        * (written <= until.timestamp())
        * (until < evidence.as_of)
        * (1 - signals["time"][read]),
    }
    for name, value in values.items():
        found[name][read] = value
    past = [place for place in read if pool[place].past_gists]
    found["gist"][past] = np.maximum(found["gist"], signals["meaning"] * GIST_OF_MEANING)[past]
    return found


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


def _embedded(evidence: Evidence) -> NDArray[np.bool_]:
    return np.array([each.sketch is not None for each in evidence.pool])


def _standardised(values: Values, least_spread: float) -> Values:
    return np.asarray((values - values.mean()) / np.hypot(values.std(), least_spread))
