"""`thoughtkeep export`."""

import tempfile
from datetime import datetime
from pathlib import Path

import click

from thoughtkeep.cli.client import connect


@click.command("export")
@click.argument("path", required=False, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
def command(path: Path | None, force: bool) -> None:
    """Save everything that you own as a zip, which is not encrypted."""
    path = path or Path(f"thoughtkeep-{datetime.now().astimezone():%Y-%m-%d}.zip")
    if path.exists() and not force:
        raise click.ClickException(f"{path} exists. Name another file, or pass --force.")
    try:
        # It gets its name only when it is whole.
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch, connect() as client:
            partial = Path(scratch, "export.zip")
            partial.touch(0o600)
            with client.stream("GET", "/api/export") as reply, partial.open("wb") as file:
                file.writelines(reply.iter_bytes())
            partial.replace(path)
    except OSError as error:
        raise click.ClickException(f"Cannot write {path}: {error.strerror}.") from None
    click.echo(f"Wrote {path} ({path.stat().st_size:,} bytes).")
