"""A way into a benchmark's own store, for set-up that would take too long through the API."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from evals.server import KEY_FILE
from thoughtkeep.cli.local import with_database
from thoughtkeep.core.runtime import Runtime, open_runtime
from thoughtkeep.core.settings import Settings

T = TypeVar("T")


@contextmanager
def settings_of(data_dir: Path, **fields: Any) -> Iterator[Settings]:
    """The settings that open a benchmark's data folder: its cluster, running or not, and its master key."""
    # The operator's environment must not lead into their real store.
    own = {"data_dir": data_dir, "database_url": None, "master_key": None}
    settings = Settings(**fields).model_copy(update=own | {"master_key_file": data_dir / KEY_FILE})
    with with_database(settings) as connected:
        yield connected


def run_inside(data_dir: Path, work: Callable[[Runtime], Awaitable[T]], **fields: Any) -> T:
    """Run `work` with a runtime of its own, which has no reranker, on the folder's cluster."""

    async def run(settings: Settings) -> T:
        async with open_runtime(settings) as runtime:
            return await work(runtime)

    with settings_of(data_dir, rerank_model="off", **fields) as settings:
        return asyncio.run(run(settings))
