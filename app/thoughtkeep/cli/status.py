"""`thoughtkeep status`."""

import json
import sys
from typing import Any

import click
from rich.filesize import decimal

from thoughtkeep.cli.client import call, local_address, printable


@click.command()
@click.option("--json", "as_json", is_flag=True)
def command(as_json: bool) -> None:
    """Show the counts, the backlog and anything degraded.

    On the server's machine they are those of the whole store, and the exit code is 1 if it is not running.
    Elsewhere they are those of the account that is logged in.
    """
    status = _of_local_store() or call("GET", "/api/status")
    click.echo(json.dumps(status) if as_json else printable("\n".join(_lines(status))))
    sys.exit(0 if status.get("running", True) else 1)


def _of_local_store() -> dict[str, Any] | None:
    try:
        from thoughtkeep.cli.local import run_locally
        from thoughtkeep.core.settings import load_settings
        from thoughtkeep.core.store.embedded import has_cluster
        from thoughtkeep.ops.overview import server_overview
    except ModuleNotFoundError:  # Only the client is installed.
        return None
    settings = load_settings()
    if not (settings.database_url or has_cluster(settings.data_dir)):
        return None
    address = local_address(settings.data_dir)
    return run_locally(lambda runtime: server_overview(runtime, address)).model_dump(mode="json")


def _lines(status: dict[str, Any]) -> list[str]:
    lines = [
        f"Thoughts     {status['thoughts']:,} ({status['pending']:,} waiting to be enriched)",
        f"Failed jobs  {status['failed']:,}",
    ]
    if "running" in status:
        lines = [
            f"Server       {'running' if status['running'] else 'not answering'} at {status['address']}",
            f"Accounts     {status['accounts']:,}",
            *lines,
            f"Database     {decimal(status['database_bytes'])}",
            f"Last backup  {status['last_backup'] or 'none yet'}",
        ]
    return lines + [f"Degraded     {sentence}" for sentence in status["degraded"]]
