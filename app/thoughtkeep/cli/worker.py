"""`thoughtkeep worker`."""

import asyncio
import time
from contextlib import suppress
from pathlib import Path

import click

from thoughtkeep.cli.process import run_until_stopped
from thoughtkeep.core.errors import Unavailable
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.settings import load_settings
from thoughtkeep.core.store.embedded import Postgres, running_postgres
from thoughtkeep.core.store.schema import has_master_key
from thoughtkeep.server.app import create_worker, start_features

POLL_SECONDS = 0.5


@click.command()
def command() -> None:
    """Do only the background work, beside `serve --no-worker`."""
    settings = load_settings()
    borrowed = None if settings.database_url else _wait_for_server(settings.data_dir)

    async def work(runtime: Runtime, stop: asyncio.Event) -> None:
        await start_features(runtime)
        async with create_worker(runtime).running():
            click.echo("The Thoughtkeep worker is running", err=True)
            while not stop.is_set():
                # The server's next start has another socket, which this process would never find.
                if borrowed and not borrowed.socket_dir.exists():
                    raise Unavailable("The server stopped, and its database with it. Start the worker again.")
                with suppress(TimeoutError):
                    await asyncio.wait_for(stop.wait(), POLL_SECONDS)

    run_until_stopped("worker", work, exclusive=False)


def _wait_for_server(data_dir: Path) -> Postgres:
    """The private cluster is the server's to run: a worker that ran it would keep the server out.

    So would one that made the first master key, in a folder where the server does not look.
    """
    if not _prepared(data_dir):
        click.echo(f"There is no DATABASE_URL, so waiting for `thoughtkeep serve` on {data_dir}", err=True)
    while not (running := _prepared(data_dir)):
        time.sleep(POLL_SECONDS)
    return running


def _prepared(data_dir: Path) -> Postgres | None:
    running = running_postgres(data_dir)
    return running if running and asyncio.run(has_master_key(running.admin_url)) else None
