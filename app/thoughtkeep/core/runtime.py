"""What one process holds: its settings, connections, keys and models."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import ParamSpec, TypeVar

import asyncpg

from thoughtkeep.core.errors import CannotStart, DatabaseUnavailable
from thoughtkeep.core.inference.models import Models
from thoughtkeep.core.sealing.master import Keyring
from thoughtkeep.core.settings import Settings
from thoughtkeep.core.store.database import Database
from thoughtkeep.core.store.schema import prepare_database, refuse_privileged_role
from thoughtkeep.core.turns import FairThreads

P = ParamSpec("P")
T = TypeVar("T")

# These run at normal priority: a thread that is paused while it holds the GIL stalls the event loop.
BACKGROUND_THREADS = 12
# Python runs one thread at a time, so more would only take more turns from everyone else.
BACKGROUND_THREADS_EACH = 2
# In bytes: about a millisecond of analysis.
SHORT_TEXT = 1_000
# So many sealed rows, or bytes, take a few milliseconds to open.
FEW_ROWS, FEW_SEALED_BYTES = 200, 1_000_000


@dataclass(frozen=True, eq=False)
class Runtime:
    settings: Settings
    database: Database
    admin_url: str
    keyring: Keyring
    models: Models
    background: FairThreads

    async def in_background(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run work whose cost the sender chooses, on one of the threads that are its owner's share."""
        return await asyncio.wrap_future(self.background.submit(work, *args, **kwargs))

    async def in_background_if(
        self, heavy: bool, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Light work is done at once, which is quicker than handing it to a thread."""
        return await self.in_background(work, *args, **kwargs) if heavy else work(*args, **kwargs)

    async def in_background_if_long(
        self, text: str, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run work whose cost follows from this text: at once if it is short, as most are."""
        long = len(text) > SHORT_TEXT or len(text.encode(errors="replace")) > SHORT_TEXT
        return await self.in_background_if(long, work, *args, **kwargs)


@asynccontextmanager
async def open_runtime(settings: Settings) -> AsyncIterator[Runtime]:
    """Migrate and check the database that the settings name. Models load only once they are started."""
    if not (settings.database_url and settings.database_admin_url):
        raise CannotStart("Set both DATABASE_URL and DATABASE_ADMIN_URL, or neither for a private cluster.")
    database = Database(
        settings.database_url, pool_size=settings.pool_size, prepared_statements=settings.prepared_statements
    )
    background = FairThreads(BACKGROUND_THREADS, "background", each=BACKGROUND_THREADS_EACH)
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
