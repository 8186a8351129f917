"""`thoughtkeep worker`."""

import asyncio

import click

from thoughtkeep.cli.process import run_until_stopped
from thoughtkeep.runtime import Runtime
from thoughtkeep.server import create_worker


@click.command()
def command() -> None:
    """Do only the background work, beside `serve --no-worker`."""

    async def work(runtime: Runtime, stop: asyncio.Event) -> None:
        async with create_worker(runtime).running():
            click.echo("The Thoughtkeep worker is running", err=True)
            await stop.wait()

    run_until_stopped("worker", work, exclusive=False)
