"""A way into a benchmark's own store, for set-up that would take too long through the API."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeVar

from thoughtkeep.cli.local import with_database
from thoughtkeep.core.runtime import Runtime, open_runtime
from thoughtkeep.core.settings import Settings

T = TypeVar("T")


def run_inside(data_dir: Path, work: Callable[[Runtime], Awaitable[T]]) -> T:
    """Run `work` with a runtime of its own, which has only the embedding model, on the folder's cluster."""

    async def run(settings: Settings) -> T:
        async with open_runtime(settings) as runtime:
            return await work(runtime)

    own = {"DATABASE_URL": None, "TENANT_MASTER_KEY": None, "TENANT_MASTER_KEY_FILE": None}
    with with_database(
        Settings(data_dir=data_dir, rerank_model="off", entity_model="off", **own)
    ) as settings:
        return asyncio.run(run(settings))
