"""Who stands next to whom among the candidates. A thought with no thread is a thread of one."""

from collections.abc import Sequence
from uuid import UUID

import numpy as np

from thoughtkeep.memory.recall.matching import Values
from thoughtkeep.memory.recall.pool import Candidate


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
