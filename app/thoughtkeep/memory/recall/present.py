"""What is true now: relevance flows along successions, and a successor stays by what it outdates."""

from collections.abc import Iterable

import numpy as np

from thoughtkeep.memory.recall.evidence import Evidence
from thoughtkeep.memory.recall.matching import Values, gist_vectors
from thoughtkeep.memory.recall.signals import Signals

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
    share, links, gist = odds / odds.sum(), _links(evidence), signals["gist"]
    back, present, last = _looks_back(evidence), evidence.asks("present"), evidence.asks("last")
    # A link may be wrong, or be about another fact in the same note, so the question has a say in it.
    bearing = links * np.exp((gist - gist.max()) / OFF_SUBJECT)
    inherited = share @ bearing

    vectors = gist_vectors(evidence.pool)
    others = np.einsum("n,nd->d", share, vectors) - share[:, None] * vectors
    echo = np.einsum("nd,nd->n", vectors, others) / (1.05 - share)
    match = gist + echo
    in_series = signals["happening"] / (1 + np.exp((match.max() - match - SERIES_WIDTH) / SERIES_EDGE))
    return {
        "successor": (1 - back) * np.log1p((inherited + inherited @ bearing) / share),
        "outdated": (1 - back) * np.log1p(-links.max(axis=1)),
        "replaced": (1 - back) * np.log1p(-bearing.max(axis=1)),
        "predecessor": back * np.log1p(links @ share / share),
        "former": back * links.max(axis=1),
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
    pool, places = evidence.pool, {each.id: place for place, each in enumerate(evidence.pool)}
    moment, back = evidence.moment, _looks_back(evidence) > 0.5
    seen: set[int] = set()
    groups = []
    for first in order:
        chain: list[int] = []
        place: int | None = first
        while place is not None and place not in seen:
            seen.add(place)
            chain.append(place)
            place = places.get(next((link.later_id for link in pool[place].successions if link.holds), None))  # type: ignore[arg-type]
        leading = [] if back else [each for each in chain[1:] if pool[each].captured_at <= moment]
        groups.append([*reversed(leading), *(each for each in chain if each not in leading)])
    return groups


def _looks_back(evidence: Evidence) -> float:
    """A question that names its time wants what was current then, and not what came before."""
    return 0 if evidence.times.periods else evidence.asks("past")


def _links(evidence: Evidence) -> Values:
    """The chance that the candidate of each column outdates that of each row."""
    pool, moment = evidence.pool, evidence.moment
    places = {each.id: place for place, each in enumerate(pool) if each.captured_at <= moment}
    links = np.zeros((len(pool), len(pool)))
    for earlier, each in enumerate(pool):
        for link in each.successions:
            if link.later_id in places:
                links[earlier, places[link.later_id]] = min(link.chance, SUREST)
    return links
