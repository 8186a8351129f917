"""Who stands next to whom among the candidates. A thought with no thread is a thread of one."""

from collections.abc import Sequence
from functools import cached_property
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from thoughtkeep.memory.recall.matching import Values
from thoughtkeep.memory.recall.pool import Candidate

# A subject outlasts the turn that names it. A match loses so much with each turn after it, and before.
FADING_ON, FADING_BACK = 0.07, 0.1
# How many turns lie between two candidates is not stored. `seq` tells, unless others were writing meanwhile.
FURTHEST = 12
# So many turns between two threads leave nothing of a match.
_APART = 1_000


class Threads:
    """Its methods take a value, or a row of values, for each candidate."""

    def __init__(self, pool: Sequence[Candidate]) -> None:
        size = len(pool)
        # The place `size` stands for a neighbour that is not in the pool.
        before, after = [size] * (size + 1), [size] * (size + 1)
        places = {each.id: place for place, each in enumerate(pool)}
        firsts: dict[tuple[UUID, int], int] = {}
        groups = list(range(size))
        spoken = [False] * size
        for place, each in enumerate(pool):
            if each.thread_key is None:
                continue
            groups[place] = firsts.setdefault((each.space_id, each.thread_key), place)
            for neighbour, towards, back in ((each.before, before, after), (each.after, after, before)):
                if neighbour in places:
                    other = places[neighbour]
                    towards[place], back[other] = other, place
                    if each.speaker_key != pool[other].speaker_key:
                        spoken[place] = spoken[other] = True
        self._window = np.array([before[:size], after[:size], [before[place] for place in before[:size]]])
        self._groups = np.array(groups)
        self._pool = pool
        self.in_dialogue = np.array(spoken)
        """Whether someone else speaks just before or after each candidate."""

    def prompt(self, place: int) -> int | None:
        """The place of the turn that a turn of a dialogue replies to, if that is in the pool."""
        before = int(self._window[0, place])
        return before if self.in_dialogue[place] and before < len(self.in_dialogue) else None

    def around(self, values: Values) -> Values:
        """The values of the thought before, the one after and the second before; 0 where there is none."""
        return np.concatenate([values, np.zeros_like(values[:1])]).take(self._window, axis=0)

    def best(self, values: Values) -> Values:
        """For each candidate, the highest value in its thread."""
        highest = np.full_like(values, -np.inf)
        np.maximum.at(highest, self._groups, values)
        return highest.take(self._groups, axis=0)

    def near(self, values: Values, *, same_speaker: bool = False) -> Values:
        """For each candidate, the highest value in its thread, where each counts less the further it is."""
        lanes = self._groups + self._speakers * len(self._groups) if same_speaker else self._groups
        order = np.argsort(lanes, kind="stable")
        turns = self._turns + lanes * (self._turns.max() + _APART)
        turns = turns[order].reshape(-1, *[1] * (values.ndim - 1))
        logs = np.log(np.maximum(values[order], 1e-3))
        from_later = np.maximum.accumulate(logs + FADING_BACK * turns) - FADING_BACK * turns
        from_earlier = np.maximum.accumulate((logs - FADING_ON * turns)[::-1])[::-1] + FADING_ON * turns
        found = np.empty_like(logs)
        found[order] = np.exp(np.maximum(from_later, from_earlier))
        return found

    @cached_property
    def _speakers(self) -> NDArray[np.intp]:
        return np.unique([each.speaker_key or 0 for each in self._pool], return_inverse=True)[1]

    @cached_property
    def _turns(self) -> NDArray[np.int64]:
        """A count of turns that rises towards the start of each thread."""
        order = np.argsort(self._groups, kind="stable")
        gaps = np.abs(np.diff(np.array([each.seq for each in self._pool])[order])).clip(2, FURTHEST)
        turns = np.zeros(len(order), np.int64)
        turns[order[1:]] = np.where(self._window[0, order[:-1]] == order[1:], 1, gaps).cumsum()
        return turns
