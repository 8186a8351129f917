"""What is true now: relevance flows along successions, and a successor stays by what it outdates."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from thoughtkeep.memory.recall.evidence import Evidence
from thoughtkeep.memory.recall.matching import Values
from thoughtkeep.memory.recall.signals import Signals

Places = NDArray[np.intp]

FOLLOWING = (
    "successor",
    "outdated",
    "replaced",
    "predecessor",
    "former",
    "newest",
    "latest",
    "echo",
    "alike",
    "doubt",
)
"""The signals that depend on how relevant the others make each candidate."""

# No link is taken to be surer than this, so that an outdated thought keeps some relevance of its own.
SUREST = 0.95
# A successor whose gist lies this much further from the question than the nearest inherits 1/e as much.
OFF_SUBJECT = 0.3
# A happening belongs to the series that is asked about if its match is within this of the best, give or take.
SERIES_WIDTH, SERIES_EDGE = 0.21, 0.07


def following_signals(evidence: Evidence, signals: Signals, relevance: Values) -> Signals:
    """The pool is newest first."""
    behind = relevance - relevance.max()
    odds = np.exp(behind) + 1e-9
    share, gist = odds / odds.sum(), signals["gist"]
    earlier, later, chances = _links(evidence)
    back, present, last = _looks_back(evidence), evidence.asks("present"), evidence.asks("last")
    # A link may be wrong, or be about another fact in the same note, so the question has a say in it.
    bearing = chances * np.exp((gist[later] - gist.max()) / OFF_SUBJECT)

    def summed(places: Places, values: Values) -> Values:
        return np.asarray(np.bincount(places, values, len(odds)))

    def strongest(values: Values) -> Values:
        np.maximum.at(found := np.zeros(len(odds)), earlier, values)
        return found

    inherited = summed(later, share[earlier] * bearing)

    vectors = evidence.gists
    centre = np.einsum("n,nd->d", share.astype(np.float32), vectors)
    echo = (np.einsum("nd,d->n", vectors, centre) - share * np.einsum("nd,nd->n", vectors, vectors)) / (
        1.05 - share
    )
    match = gist + echo
    in_series = signals["happening"] / (1 + np.exp((match.max() - match - SERIES_WIDTH) / SERIES_EDGE))
    return {
        "successor": (1 - back) * np.log1p((inherited + summed(later, inherited[earlier] * bearing)) / share),
        "outdated": (1 - back) * np.log1p(-strongest(chances)),
        "replaced": (1 - back) * np.log1p(-strongest(bearing)),
        "predecessor": back * np.log1p(summed(earlier, chances * share[later]) / share),
        "former": back * strongest(chances),
        "newest": present * _nothing_newer(odds**0.7),
        "latest": last * _nothing_newer(in_series),
        "echo": echo,
        "alike": (last + evidence.asks("all")) * echo,
        # The best match in wording is often not the present answer, so its lead counts for less.
        "doubt": -present * np.maximum(behind, -8),
    }


def _nothing_newer(chances: Values) -> Values:
    """For each candidate, about the log of the chance that none of the newer ones answers."""
    logs = np.log1p(-0.8 * chances)
    return np.asarray(np.maximum(np.cumsum(logs) - logs, -6))


def with_successors(evidence: Evidence, order: Iterable[int]) -> list[list[int]]:
    """Each candidate in a group with those that outdate it, which lead unless the past is asked for."""
    pool, moment, back = evidence.pool, evidence.moment, _looks_back(evidence) > 0.5
    places = {each.id.int: place for place, each in enumerate(pool)}
    successors = {
        place: places.get(each.successions[0].later_id.int)
        for place, each in enumerate(pool)
        if each.successions and each.successions[0].holds
    }
    seen: set[int] = set()
    groups = []
    for first in order:
        chain: list[int] = []
        next_place: int | None = first
        while next_place is not None and next_place not in seen:
            seen.add(next_place)
            chain.append(next_place)
            next_place = successors.get(next_place)
        if len(chain) > 1 and not back:
            leading = [each for each in chain[1:] if pool[each].captured_at <= moment]
            chain = [*reversed(leading), *(each for each in chain if each not in leading)]
        groups.append(chain)
    return groups


def _looks_back(evidence: Evidence) -> float:
    """A question that names its time wants what was current then, and not what came before."""
    return 0 if evidence.times.periods else evidence.asks("past")


def _links(evidence: Evidence) -> tuple[Places, Places, Values]:
    """For each link: the place of the earlier candidate, that of the later, and the chance that it holds."""
    pool, moment = evidence.pool, evidence.moment
    places = {each.id.int: place for place, each in enumerate(pool) if each.captured_at <= moment}
    links = [
        (earlier, places[link.later_id.int], min(link.chance, SUREST))
        for earlier, each in enumerate(pool)
        for link in each.successions
        if link.later_id.int in places
    ]
    table = np.array(links).reshape(-1, 3)
    return table[:, 0].astype(np.intp), table[:, 1].astype(np.intp), table[:, 2]
