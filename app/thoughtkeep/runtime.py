"""What one process holds: its settings, connections, keys and models."""

import asyncio
import os
import sys
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from typing import ParamSpec, TypeVar

import asyncpg

from thoughtkeep.errors import CannotStart, DatabaseUnavailable
from thoughtkeep.inference.models import Models
from thoughtkeep.settings import Settings
from thoughtkeep.store.database import Database
from thoughtkeep.store.schema import prepare_database, refuse_privileged_role
from thoughtkeep.vault.master import Keyring

P = ParamSpec("P")
T = TypeVar("T")

BACKGROUND_THREADS = 4
BACKGROUND_NICENESS = 10


@dataclass(frozen=True, eq=False)
class Runtime:
    settings: Settings
    database: Database
    admin_url: str
    keyring: Keyring
    models: Models
    background: ThreadPoolExecutor

    async def in_background(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run CPU-bound work in a thread that yields the processor to requests."""
        return await asyncio.wrap_future(self.background.submit(partial(work, *args, **kwargs)))


@asynccontextmanager
async def open_runtime(settings: Settings) -> AsyncIterator[Runtime]:
    """Migrate and check the database that the settings name. Models load only once they are started."""
    if not (settings.database_url and settings.database_admin_url):
        raise CannotStart("Set both DATABASE_URL and DATABASE_ADMIN_URL, or neither for a private cluster.")
    database = Database(
        settings.database_url, pool_size=settings.pool_size, prepared_statements=settings.prepared_statements
    )
    background = ThreadPoolExecutor(BACKGROUND_THREADS, "background", _lower_priority)
    models = Models(settings)
    try:
        try:
            await refuse_privileged_role(database)
            await prepare_database(settings.database_admin_url, settings)
        except DatabaseUnavailable as error:
            raise CannotStart(
                f"The database does not answer ({str(error.__cause__) or 'timed out'}). "
                "Start it, or correct DATABASE_URL."
            ) from error
        except (asyncpg.PostgresError, asyncpg.InterfaceError, OSError) as error:
            raise CannotStart(f"The database could not be prepared: {error}") from error
        yield Runtime(settings, database, settings.database_admin_url, Keyring(settings), models, background)
    finally:
        models.close()
        background.shutdown(wait=False, cancel_futures=True)
        await database.close()


def _lower_priority() -> None:
    if sys.platform == "linux":  # Elsewhere niceness belongs to the whole process.
        thread = threading.get_native_id()
        os.setpriority(os.PRIO_PROCESS, thread, os.getpriority(os.PRIO_PROCESS, thread) + BACKGROUND_NICENESS)
