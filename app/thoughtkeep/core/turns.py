"""Sharing threads and connections, so that an account's work queues behind its own and nobody else's."""

import asyncio
import threading
from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from functools import partial
from typing import Any, ParamSpec, TypeVar
from weakref import WeakValueDictionary

P = ParamSpec("P")
T = TypeVar("T")

owner: ContextVar[Hashable] = ContextVar("owner", default=None)
"""Whose work this is. The edge sets it for each request and the worker for each job; threads inherit it."""


def portions(items: Iterable[T], size: Callable[[T], int], most: int) -> Iterator[list[T]]:
    """The items in order, as many at a time as add up to `most`, so that others get a turn in between."""
    portion: list[T] = []
    total = 0
    for item in items:
        if portion and total + size(item) > most:
            yield portion
            portion, total = [], 0
        portion.append(item)
        total += size(item)
    if portion:
        yield portion


class Turns:
    """A semaphore for each owner. It lasts for as long as someone holds it or waits for it."""

    def __init__(self, each: int) -> None:
        self._each = each
        self._semaphores: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()

    def of(self, who: Hashable) -> asyncio.Semaphore:
        return self._semaphores.setdefault(who, asyncio.Semaphore(self._each))


class FairThreads(ThreadPoolExecutor):
    """Threads that serve owners in turn, and of which one owner has at most `each`."""

    def __init__(
        self, threads: int, name: str, *, each: int, initializer: Callable[[], object] | None = None
    ) -> None:
        super().__init__(threads, name, initializer)
        self._each = each
        self._lock = threading.Lock()
        self._waiting: dict[Hashable, deque[tuple[Future[Any], Callable[[], object]]]] = {}
        self._running: Counter[Hashable] = Counter()

    def submit(self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        future: Future[T] = Future()
        who, call = owner.get(), partial(copy_context().run, partial(work, *args, **kwargs))
        with self._lock:
            queue = self._waiting.setdefault(who, deque())
            queue.append((future, call))
            # An owner that has all its threads gets no more. They take this call when they are free.
            needs_a_thread = len(queue) + self._running[who] <= self._each
        if needs_a_thread:
            super().submit(self._serve)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        if cancel_futures:
            with self._lock:
                dropped, self._waiting = self._waiting, {}
            for queue in dropped.values():
                for future, _ in queue:
                    future.cancel()
        super().shutdown(wait, cancel_futures=cancel_futures)

    def _serve(self) -> None:
        while self._run_next():
            pass

    def _run_next(self) -> bool:
        with self._lock:
            due = [who for who in self._waiting if self._running[who] < self._each]
            if not due:
                return False
            who = min(due, key=self._running.__getitem__)
            future, call = self._waiting[who].popleft()
            self._running[who] += 1
            self._send_to_the_back(who)
        try:
            if future.set_running_or_notify_cancel():
                future.set_result(call())
        except BaseException as error:
            future.set_exception(error)
        with self._lock:
            self._running -= Counter([who])
            self._send_to_the_back(who)
        return True

    def _send_to_the_back(self, who: Hashable) -> None:
        if queue := self._waiting.pop(who, None):
            self._waiting[who] = queue
