"""`thoughtkeep connect`: make the MCP clients on this machine start the bridge."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click

from thoughtkeep.cli.bridge import clients
from thoughtkeep.cli.bridge.clients import Client
from thoughtkeep.cli.client import chosen_server
from thoughtkeep.core.errors import Invalid, Unauthorized

Change = tuple[Path, Callable[[str], str]]

WHAT_HOOKS_KEEP = """\
Hooks send your prompts and the agent's final answers to your server, without code and with secrets masked.
It keeps your corrections and standing instructions, decisions, causes with their fixes, and a line on where
the work stopped. It keeps no tool output and no file. A file named .no-thoughtkeep turns hooks off in its
folder, and `thoughtkeep disconnect` removes them."""


@click.command("connect")
@click.argument("names", metavar="[CLIENT]...", nargs=-1, type=click.Choice(list(clients.known_clients())))
@click.option("--print", "only_print", is_flag=True, help="Show what to add, and change nothing.")
@click.option("--hook/--no-hook", default=None, help="Let the agent recall and remember without being asked.")
@click.option("--rules/--no-rules", default=None, help="Add a few lines on memory to CLAUDE.md or AGENTS.md.")
@click.option("--personal", is_flag=True, help="Give the agent your personal memory's tools too.")
def command(
    names: tuple[str, ...], only_print: bool, hook: bool | None, rules: bool | None, personal: bool
) -> None:
    """Set up coding agents, once for all your repositories.

    CLIENT is claude-code, claude-desktop, cursor, vscode, codex, gemini or opencode; by default, all that
    are installed. What is in their configuration is kept, and each changed file is backed up.
    """
    known = clients.known_clients()
    chosen = names or [name for name, client in known.items() if client.is_installed]
    if not chosen:
        raise click.ClickException(f"No client was found. Name one: {', '.join(known)}.")
    if hook is not False and any(known[name].hooks for name in chosen):
        click.echo(WHAT_HOOKS_KEEP, err=True)
    failed = False
    for name in chosen:
        client = known[name]
        if personal and "--personal" not in client.arguments:
            client = client._replace(arguments=(*client.arguments, "--with-personal"))
        for path, change in _changes(name, client, hook, rules, only_print=only_print):
            if only_print:
                click.echo(f"{name}: add this to {path}", err=True)
                click.echo(change(""))
            else:
                failed |= not apply_change(name, path, change)
    if failed:
        sys.exit(1)
    if not only_print:
        click.echo(_what_follows())


def _what_follows() -> str:
    try:
        url, _ = chosen_server()
    except Unauthorized as unknown:
        return f"{unknown.detail} Then restart the client."
    return f"Restart the client. It will use the server at {url}."


def _changes(
    name: str, client: Client, hook: bool | None, rules: bool | None, *, only_print: bool
) -> list[Change]:
    def wanted(choice: bool | None, question: str, flag: str) -> bool | None:
        if choice is not None:
            return choice
        if sys.stdin.isatty() and not only_print:
            return click.confirm(question, default=True)
        click.echo(f"{question} Run again with {flag}.", err=True)
        return None

    changes: list[Change] = [(client.config, partial(clients.with_server, client))]
    hook = wanted(hook, f"Let {name} recall and remember by hooks?", "--hook") if client.hooks else None
    if client.hooks and hook is False and client.hooks.exists() and not only_print:
        changes.append((client.hooks, partial(clients.without_hooks, client.hooks)))
    if client.hooks and hook:
        changes.append((client.hooks, partial(clients.with_hooks, name, client, client.hooks)))
        if name == "codex":
            click.echo("Codex runs a hook only once you trust it: type /hooks there.", err=True)
    if client.rules and wanted(rules, f"Tell the agent in {client.rules.name} to use its memory?", "--rules"):
        changes.append((client.rules, clients.with_rules))
    return changes


def apply_change(
    name: str, path: Path, change: Callable[[str], str], unchanged: str = "is set up already"
) -> bool:
    """Rewrite a file, and say what was done. False if it could not be."""
    try:
        before = clients.read_config(path)
        after = change(before)
        if after == before:
            click.echo(f"{name}: {path} {unchanged}.")
        elif not after.strip() and not path.is_symlink():
            path.unlink()
            click.echo(f"{name}: removed {path}")
        else:
            backup = clients.replace_file(path, after)
            click.echo(f"{name}: wrote {path}" + (f" (backup: {backup.name})" if backup else ""))
    except (Invalid, OSError) as error:
        click.echo(f"{name}: {error}", err=True)
        return False
    return True
