"""The life of a long-running process: start, wait for a signal, drain."""

import asyncio
import signal
import sys
from collections.abc import Awaitable, Callable

import uvloop

from thoughtkeep.cli.local import with_database
from thoughtkeep.core.heap import keep_returning_freed_memory
from thoughtkeep.core.logs import configure_logging
from thoughtkeep.core.runtime import Runtime, open_runtime
from thoughtkeep.core.settings import Settings, load_settings
from thoughtkeep.core.turns import FairThreads

# At Python's default of 5 ms, a busy background thread would add that much to every step of a request.
SWITCH_SECONDS = 0.0002
THREADS, THREADS_EACH = 12, 4


def run_until_stopped(
    name: str, work: Callable[[Runtime, asyncio.Event], Awaitable[None]], *, exclusive: bool
) -> None:
    """Run `work`, which should return soon after its event is set by SIGTERM or Ctrl-C."""

    async def run(settings: Settings) -> None:
        # `asyncio.to_thread` runs on these: short work, such as embedding a question.
        asyncio.get_running_loop().set_default_executor(FairThreads(THREADS, "short", each=THREADS_EACH))
        async with open_runtime(settings) as runtime:
            stop = asyncio.Event()
            for each in (signal.SIGTERM, signal.SIGINT):
                asyncio.get_running_loop().add_signal_handler(each, stop.set)
            returning = asyncio.create_task(keep_returning_freed_memory())
            try:
                await work(runtime, stop)
            finally:
                returning.cancel()

    configured = load_settings()
    configure_logging(configured, name)
    sys.setswitchinterval(SWITCH_SECONDS)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with with_database(configured, exclusive=exclusive) as settings:
        uvloop.run(run(settings))
