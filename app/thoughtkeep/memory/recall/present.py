"""What is true now: relevance flows along successions, and a successor stays by what it outdates."""

from collections.abc import Iterable

import numpy as np

from thoughtkeep.memory.recall.evidence import Evidence
from thoughtkeep.memory.recall.matching import Values, gist_vectors
from thoughtkeep.memory.recall.signals import Signals

FOLLOWING = ("successor", "outdated", "predecessor", "former", "latest", "latest_near", "alike")
"""The signals that depend on how relevant the others make each candidate."""

# No link is taken to be surer than this, so that an outdated thought keeps some relevance of its own.
SUREST = 0.95


def following_signals(evidence: Evidence, relevance: Values) -> Signals:
    """The pool is newest first."""
    odds = np.exp(relevance - relevance.max()) + 1e-9
    share, links = odds / odds.sum(), _links(evidence)
    back = _looks_back(evidence)
    ahead = share @ links
    outdated = links.max(axis=1)
    last = evidence.asks("last")

    def nothing_newer(sharpness: float) -> Values:
        logs = np.log1p(-0.8 * odds**sharpness)
        return np.asarray(np.maximum(np.cumsum(logs) - logs, -6))

    alike = np.zeros(len(odds))
    if (series := last + evidence.asks("all")) > 0.1:
        vectors = gist_vectors(evidence.pool)
        likeness = np.einsum("ad,bd->ab", vectors, vectors) * (1 - np.eye(len(odds)))
        alike = series * np.einsum("ab,b->a", likeness, share) / (1.05 - share)
    return {
        "successor": (1 - back) * np.log1p((ahead + ahead @ links) / share),
        "outdated": (1 - back) * np.log1p(-outdated),
        "predecessor": back * np.log1p(links @ share / share),
        "former": back * outdated,
        "latest": last * nothing_newer(1),
        "latest_near": last * nothing_newer(0.3),
        "alike": alike,
    }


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
