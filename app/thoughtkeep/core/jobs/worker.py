"""The worker loop: claim a batch, run it under a heartbeat, settle it."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial

from thoughtkeep.core.errors import DatabaseUnavailable, Problem
from thoughtkeep.core.jobs import queue
from thoughtkeep.core.jobs.kinds import Futile, JobKind, NotYet, ServerJobKind
from thoughtkeep.core.jobs.queue import Batch
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.store.database import Db, direct_connection
from thoughtkeep.core.tenant import load_tenant
from thoughtkeep.core.turns import owner

log = logging.getLogger(__name__)

Settlement = Callable[[Db, Batch], Awaitable[None]]

RETRY_SECONDS = 1.0
# A connection can die without a word, and then no NOTIFY comes.
LONGEST_SILENCE_SECONDS = 10.0
# A burst of captures becomes one batch, and has the processor to itself: work starts once no job has come
# for the first of these times, or else after the second.
GATHER_SECONDS = 0.03
LONGEST_GATHER_SECONDS = 1.0
HEARTBEAT_SECONDS = queue.LEASE.total_seconds() / 4
DRAIN_SECONDS = 5.0


class Worker:
    def __init__(self, runtime: Runtime, kinds: Sequence[JobKind | ServerJobKind]) -> None:
        self._runtime = runtime
        self._kinds = {kind.name: kind for kind in kinds}
        self._running: dict[asyncio.Task[None], Batch] = {}
        self._wake = asyncio.Event()
        self._hurry = False
        self._last_arrival = 0.0

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Work until the block ends; then let running jobs finish, or hand them back."""
        loops = [asyncio.create_task(self._listen()), asyncio.create_task(self._dispatch())]
        try:
            yield
        finally:
            await _cancel(loops)
            if self._running:
                await asyncio.wait(self._running, timeout=DRAIN_SECONDS)
            await _cancel(list(self._running))

    async def _listen(self) -> None:
        while True:
            try:
                async with direct_connection(self._runtime.admin_url) as connection:
                    await connection.add_listener("jobs", self._notified)
                    closed = asyncio.Event()
                    connection.add_termination_listener(lambda _, closed=closed: closed.set())
                    self._wake.set()
                    while not await _wait(closed, LONGEST_SILENCE_SECONDS):
                        await connection.execute("SELECT", timeout=LONGEST_SILENCE_SECONDS)
            except Exception as error:
                log.debug("LISTEN failed, so the worker only polls: %s", type(error).__name__)
            self._wake.set()
            await asyncio.sleep(RETRY_SECONDS)

    async def _dispatch(self) -> None:
        while True:
            self._wake.clear()
            self._hurry = False
            pause = RETRY_SECONDS
            try:
                # Asked first, so that a job that falls due between the two questions is claimed.
                due = await queue.next_due(self._runtime)
                while (kinds := self._free_kinds()) and (batch := await queue.claim(self._runtime, kinds)):
                    task = asyncio.create_task(self._work(batch))
                    self._running[task] = batch
                    task.add_done_callback(self._freed)
                pause = min(due.total_seconds(), LONGEST_SILENCE_SECONDS) if due else LONGEST_SILENCE_SECONDS
            except DatabaseUnavailable:
                log.warning("The database is unavailable; the worker is waiting for it")
                await asyncio.sleep(RETRY_SECONDS)
            except Exception:
                log.exception("Claiming jobs failed")
            if await _wait(self._wake, pause):
                await self._gather()

    def _notified(self, _connection: object, _pid: int, _channel: str, kind: str) -> None:
        if kind:  # A lane that was freed names none.
            self._last_arrival = time.monotonic()
        self._wake.set()

    async def _gather(self) -> None:
        deadline, pause = time.monotonic() + LONGEST_GATHER_SECONDS, GATHER_SECONDS
        while pause > 0 and not self._hurry:
            await asyncio.sleep(pause)
            pause = min(self._last_arrival + GATHER_SECONDS, deadline) - time.monotonic()

    def _free_kinds(self) -> list[JobKind | ServerJobKind]:
        busy = Counter(batch.kind for batch in self._running.values())
        return [kind for kind in self._kinds.values() if busy[kind.name] < kind.concurrency]

    def _freed(self, task: asyncio.Task[None]) -> None:
        batch = self._running[task]
        kind = self._kinds[batch.kind]
        # There is nothing to gather after a lone job, and a full batch has more behind it. If its kind had no
        # free place, other lanes may be waiting, and one account's burst must not ration their turns.
        self._hurry |= len(batch.ids) in (1, kind.batch) or kind not in self._free_kinds()
        del self._running[task]
        self._wake.set()

    async def _work(self, batch: Batch) -> None:
        job = asyncio.create_task(self._run(batch))
        settle: Settlement = partial(queue.postpone, seconds=0)
        try:
            while not (await asyncio.wait([job], timeout=HEARTBEAT_SECONDS))[0]:
                if not await self._still_leased(batch):
                    return
            settle = job.result()
        finally:
            await _cancel([job])
            await self._settle(batch, settle)

    async def _run(self, batch: Batch) -> Settlement:
        kind = self._kinds[batch.kind]
        # An account's import holds up neither its requests nor the thought that it has just captured.
        owner.set((batch.user_id, batch.priority))
        try:
            if isinstance(kind, ServerJobKind):
                await kind.run(self._runtime)
            else:
                await kind.run(await load_tenant(self._runtime, batch.user_id), batch.subjects)
        except NotYet as wait:
            return partial(queue.postpone, seconds=wait.seconds)
        except DatabaseUnavailable:
            return partial(queue.postpone, seconds=RETRY_SECONDS)
        except Futile as futile:
            log.error("A %s job was set aside: %s", batch.kind, futile)
            return partial(queue.fail, error=str(futile), max_attempts=1)
        except Exception as error:
            cause = error.code if isinstance(error, Problem) else type(error).__name__
            if cause == "account_not_found":
                return queue.finish
            log.error("A %s job failed: %s", batch.kind, cause, exc_info=not isinstance(error, Problem))
            asked = error.retry_after if isinstance(error, Problem) else None
            attempts = self._runtime.settings.max_job_attempts
            return partial(queue.fail, error=cause, max_attempts=attempts, least_seconds=asked or 0)
        return self._finish

    async def _finish(self, db: Db, batch: Batch) -> None:
        await queue.finish(db, batch)
        for kind in self._kinds.values():
            if isinstance(kind, JobKind) and batch.kind in kind.after:
                subjects = None if kind.whole_tenant else batch.subjects or None
                await queue.enqueue(db, kind.name, subjects, priority=batch.priority)

    async def _still_leased(self, batch: Batch) -> bool:
        try:
            async with self._runtime.database.transaction(batch.user_id) as db:
                return await queue.renew(db, batch)
        except DatabaseUnavailable:
            return True

    async def _settle(self, batch: Batch, settle: Settlement) -> None:
        """Wait for the database. A lease that ran out would cost an attempt, as if the job had killed us."""
        while True:
            with suppress(DatabaseUnavailable):
                async with self._runtime.database.transaction(batch.user_id) as db:
                    if await queue.release(db, batch):
                        await settle(db, batch)
                return
            if (task := asyncio.current_task()) and task.cancelling():
                return
            await asyncio.sleep(RETRY_SECONDS)


async def _wait(event: asyncio.Event, seconds: float) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()


async def _cancel(tasks: Sequence[asyncio.Task[object]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
