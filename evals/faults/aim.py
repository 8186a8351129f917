"""Choosing the moment of a kill, and counting those that were made."""

import random
import time
from collections import Counter, defaultdict
from collections.abc import Callable

import click

from evals.faults.victims import Victim, Victims
from evals.measure import wait_until

LOOK_SECONDS = 0.01
PATIENCE_SECONDS = 600
FIRST_SPAN, LONGEST_SPAN = 0.03, 2.0
# How likely each is to die with another. Those that are less often at work die more readily.
JOINS: dict[Victim, float] = {"postgres": 0.5, "reader": 0.8, "worker": 0.5, "server": 0.6}


class Aim:
    def __init__(self, seed: int) -> None:
        self.chance = random.Random(seed)
        self.kills: Counter[tuple[Victim, str]] = Counter()
        """By victim and activity."""
        self._spans: dict[tuple[Victim, str], float] = defaultdict(lambda: FIRST_SPAN)

    def strike(
        self,
        victims: Victims,
        activity: str,
        first: Victim,
        at_work: Callable[[], set[Victim]],
        is_over: Callable[[], object],
    ) -> set[Victim]:
        """Kill `first` at some moment of its work, and maybe others who are at it. Gives those who died."""
        wait_until(lambda: first in at_work() or is_over(), f"the {activity}", PATIENCE_SECONDS, LOOK_SECONDS)
        time.sleep(self.chance.uniform(0, span := self._spans[first, activity]))
        busy = at_work()
        # The span follows how long the work takes, so that kills land all over it.
        self._spans[first, activity] = min(span * (1.3 if first in busy else 0.6), LONGEST_SPAN)
        if first not in busy:
            return set()
        dead = victims.kill({first, *(each for each in sorted(busy) if self.chance.random() < JOINS[each])})
        self.kills.update((victim, activity) for victim in dead)
        click.echo(f"{self.kills.total():5} kills: {', '.join(sorted(dead))} in {activity}", err=True)
        return dead
