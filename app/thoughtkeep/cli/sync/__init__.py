"""`thoughtkeep sync`."""

import socket
import sys
import time
from collections import Counter
from pathlib import Path

import click

from thoughtkeep.cli.client import connect, current_login, printable
from thoughtkeep.cli.sync.listing import Folder, Listing
from thoughtkeep.cli.sync.steps import AnotherFolder, Sync
from thoughtkeep.core.errors import Problem, Unauthorized

# A folder that never rests is synced after so many looks all the same.
MOST_RESTLESS_LOOKS = 12


@click.command("sync")
@click.argument("path", metavar="FOLDER", type=click.Path(readable=False, resolve_path=True, path_type=Path))
@click.option("--watch", is_flag=True, help="Keep running, and sync whenever the folder has changed.")
@click.option(
    "--every",
    type=click.FloatRange(0.05, 86_400),
    default=2.0,
    metavar="SECONDS",
    help="How often --watch looks.",
)
@click.option("--name", help="What the server calls the folder. By default, its own name.")
@click.option("--space", help="Where new notes go. By default, `personal`.")
@click.option("--force", is_flag=True, help="Go on though the folder looks like another one of that name.")
def command(path: Path, watch: bool, every: float, name: str | None, space: str | None, force: bool) -> None:
    """Keep a folder of notes, such as an Obsidian vault, in step. It never writes to the folder.

    An edit becomes a version, a moved file keeps its note, and a deleted one goes to the trash.
    """
    if watch and force:
        raise click.UsageError("Run it once with --force, and then with --watch.")
    place, name = (
        each.encode(errors="replace").decode()
        for each in (f"{socket.gethostname()}:{path}", name or path.name.lstrip("."))
    )
    sync = Sync(Folder(path), name, place, space, force)
    if watch:
        _watch(sync, every)
    with connect() as client:
        counts = sync.run(client, sync.folder.listing())
    click.echo(_summary(counts))
    sys.exit(bool(counts["failed"]))


def _watch(sync: Sync, every: float) -> None:
    """A folder or a server that is away is waited for. Only a refused key ends it."""
    login, said, restless = current_login(), "", 0
    synced: Listing | None = None
    seen: Listing | None = None
    while True:
        try:
            seen, before = sync.folder.listing(), seen
            restless = 0 if seen == synced else restless + 1
            if restless and (seen == before or before is None or restless > MOST_RESTLESS_LOOKS):
                with connect(login) as client:
                    click.echo(_summary(sync.run(client, seen)))
                synced, said, restless = seen if sync.finished else None, "", 0
        except Unauthorized:
            raise
        except Problem as problem:
            if isinstance(problem, AnotherFolder):  # Asking again is of no use until it changes.
                synced = seen
            if problem.detail != said:
                click.echo(printable(said := problem.detail), err=True)
        time.sleep(every)


def _summary(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {outcome}" for outcome, count in counts.items() if count) or "Nothing to do"
