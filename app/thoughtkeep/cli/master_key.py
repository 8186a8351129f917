"""`thoughtkeep master-key`."""

import sys
from pathlib import Path

import click

from thoughtkeep.cli.local import run_locally
from thoughtkeep.core.errors import Invalid
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.sealing import custody
from thoughtkeep.core.sealing.master import key_file, key_place, old_key_file, parse_keys, read_master_keys
from thoughtkeep.core.settings import load_settings
from thoughtkeep.core.store.database import direct_connection
from thoughtkeep.ops.master_key import drop_retired_key, key_users, rotate_master_key
from thoughtkeep.ops.recovery_copy import HOW_TO_CONFIRM, confirm_copy, refuse_copy_at

copy_argument = click.argument("copy", required=False, type=click.Path(dir_okay=False, path_type=Path))


@click.group()
def command() -> None:
    """Manage the key that wraps every account's key."""


@command.command()
def show() -> None:
    """Print the master key, then any retired ones, to keep as a recovery copy."""

    async def work(runtime: Runtime) -> list[str]:
        click.echo(f"This is in {key_place(runtime.settings)}. Keep it apart from the backups.", err=True)
        return read_master_keys(runtime.settings)

    click.echo("\n".join(run_locally(work)))


@command.command()
@copy_argument
def confirm(copy: Path | None) -> None:
    """Check your recovery copy: a file, or pasted. A key that is in the data folder then leaves it."""
    settings = load_settings()
    if copy:
        refuse_copy_at(settings, copy)
    written = _read(copy)
    moves = not custody.is_placed_by_operator(settings) and key_file(settings) == old_key_file(settings)
    run_locally(lambda runtime: confirm_copy(runtime, written, whole=True))
    click.echo("That copy opens this store.")
    if moves and not old_key_file(settings).is_symlink():
        click.echo("The server moves the key out of the data folder now, or when it next starts.")


@command.command()
@copy_argument
def add(copy: Path | None) -> None:
    """Take a recovery copy, a file or pasted, for a store or a backup from elsewhere. No key is replaced."""
    path = custody.add_keys(load_settings(), parse_keys(_read(copy), str(copy or "what you gave")))
    click.echo(f"Saved in {path}. Start the server, or restore the backup.")


@command.command()
def rotate() -> None:
    """Make a new master key, and rewrap every account. If it is interrupted, run it again."""
    rotation = run_locally(rotate_master_key)
    verb = "Finished the rotation" if rotation.resumed else "Rotated"
    click.echo(f"{verb} to the master key {rotation.key_id}. Accounts rewrapped: {rotation.accounts}.")
    click.echo(f"Your old copy of the key opens only the older backups. {HOW_TO_CONFIRM}")


@command.command("list")
def list_() -> None:
    """Show each key's id, the current one first, and what needs it."""

    async def work(runtime: Runtime) -> dict[str, list[str]]:
        async with direct_connection(runtime.admin_url) as admin:
            return await key_users(admin, runtime.settings)

    for key_id, users in run_locally(work).items():
        click.echo(f"{key_id}  needed by {', '.join(users) or 'nothing here'}")


@command.command()
@click.argument("key_id")
@click.confirmation_option(prompt="Backups elsewhere that need this key will not open without it. Drop it?")
def drop(key_id: str) -> None:
    """Remove a retired key that nothing here needs."""
    run_locally(lambda runtime: drop_retired_key(runtime, key_id))
    click.echo("Dropped.")


def _read(copy: Path | None) -> str:
    if not copy and sys.stdin.isatty():
        return str(click.prompt("Paste the key", hide_input=True))
    try:
        return (copy.read_bytes() if copy else sys.stdin.buffer.read()).decode("utf-8-sig")
    except UnicodeError:
        raise Invalid("That copy is not UTF-8 text. Save it as plain text, or paste the key.") from None
