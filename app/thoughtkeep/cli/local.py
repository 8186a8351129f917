"""For the operator's commands, which work on the database itself, beside a running server or without one."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TypeVar

from pydantic import ValidationError

from thoughtkeep.core.errors import Conflict, Invalid
from thoughtkeep.core.fields import explain
from thoughtkeep.core.runtime import Runtime, open_runtime
from thoughtkeep.core.settings import Settings, load_settings
from thoughtkeep.core.store.embedded import Postgres, private_postgres, running_postgres

T = TypeVar("T")


@contextmanager
def with_database(settings: Settings, *, exclusive: bool = False) -> Iterator[Settings]:
    """Settings that name a database: the configured one, or the private cluster, started if need be.

    `exclusive` is for a server, which shares its cluster with commands and never borrows another's.
    """
    if settings.database_url:
        yield settings
        return
    with ExitStack() as stack:
        if exclusive:
            postgres = stack.enter_context(private_postgres(settings.data_dir, settings.cache_dir))
        else:
            postgres = _borrowed_or_started(settings, stack)
        yield settings.model_copy(
            update={"database_url": postgres.url, "database_admin_url": postgres.admin_url}
        )


def _borrowed_or_started(settings: Settings, stack: ExitStack) -> Postgres:
    while not (running := running_postgres(settings.data_dir)):
        with suppress(Conflict):  # A server has taken the folder meanwhile.
            return stack.enter_context(private_postgres(settings.data_dir, settings.cache_dir, briefly=True))
    return running


def run_locally(work: Callable[[Runtime], Awaitable[T]]) -> T:
    async def run(settings: Settings) -> T:
        async with open_runtime(settings) as runtime:
            return await work(runtime)

    with with_database(load_settings()) as settings:
        try:
            return asyncio.run(run(settings))
        except ValidationError as error:
            raise Invalid(explain(error)) from None
