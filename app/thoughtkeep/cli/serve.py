"""`thoughtkeep serve`."""

import asyncio
import socket
from contextlib import nullcontext, suppress

import click

from thoughtkeep.accounts.one_time_links import make_link, needs_setup
from thoughtkeep.cli.client import ADDRESS_FILE, terminal_key_file
from thoughtkeep.cli.process import run_until_stopped
from thoughtkeep.core.errors import CannotStart
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.ops.recovery_copy import HOW_TO_CONFIRM, lacks_recovery_copy
from thoughtkeep.server.app import create_app, create_worker, start_features, web_server


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8421, show_default=True, type=click.IntRange(0, 65535))
@click.option("--worker/--no-worker", default=True, help="Also do the background work.")
def command(host: str, port: int, worker: bool) -> None:
    """Run the server, and without DATABASE_URL a private Postgres."""

    async def serve(runtime: Runtime, stop: asyncio.Event) -> None:
        server = web_server(runtime, create_app(runtime))
        await start_features(runtime)
        with _listen(host, port) as listener:
            address = _address(host, listener.getsockname()[1])
            (runtime.settings.data_dir / ADDRESS_FILE).write_text(address)
            with suppress(OSError):
                terminal_key_file(runtime.settings.data_dir)  # Moves it, if it is in the data folder.
            async with create_worker(runtime).running() if worker else nullcontext():
                serving = asyncio.create_task(server.serve([listener]))
                serving.add_done_callback(lambda _: stop.set())
                try:
                    await _announce(runtime, runtime.settings.public_url or address)
                    await stop.wait()
                finally:
                    server.should_exit = True
                    await serving

    run_until_stopped("server", serve, exclusive=True)


async def _announce(runtime: Runtime, url: str) -> None:
    lines = [f"Thoughtkeep is running at {url}"]
    if await needs_setup(runtime):
        link = url + await make_link(runtime, "setup")
        lines.append(
            f"\nOpen this one-time link to make your account and take the first steps:\n\n  {link}\n"
        )
    elif await lacks_recovery_copy(runtime):
        lines.append(f"Without the master key nothing can be read. {HOW_TO_CONFIRM}")
    click.echo("\n".join(lines), err=True)


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise CannotStart(f"Cannot listen: {error.strerror}. Choose another --host or --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _address(host: str, port: int) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
