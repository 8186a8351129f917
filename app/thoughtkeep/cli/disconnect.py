"""`thoughtkeep disconnect`: take out of the clients' files all that `connect` put in."""

import shutil
import sys
from functools import partial

import click

from thoughtkeep.cli.bridge import clients
from thoughtkeep.cli.connect import Change, apply_change
from thoughtkeep.cli.hooks.spool import state_folder


@click.command("disconnect")
@click.argument("names", metavar="[CLIENT]...", nargs=-1, type=click.Choice(list(clients.known_clients())))
def command(names: tuple[str, ...]) -> None:
    """Remove the bridge, the hooks and the lines on memory from coding agents; by default, from all.

    The memories stay on the server. With no CLIENT, turns that still wait for the server are dropped.
    """
    failed = False
    for name, client in clients.known_clients().items():
        changes: list[Change] = [(client.config, partial(clients.without_server, client))]
        if client.hooks:
            changes.append((client.hooks, partial(clients.without_hooks, client.hooks)))
        if client.rules:
            changes.append((client.rules, clients.without_rules))
        for path, change in changes:
            if path.exists() and name in (names or [name]):
                failed |= not apply_change(name, path, change, unchanged="has nothing of Thoughtkeep's")
    if not names:
        shutil.rmtree(state_folder(), ignore_errors=True)
    sys.exit(failed)
