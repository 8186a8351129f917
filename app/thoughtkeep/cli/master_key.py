"""`thoughtkeep master-key`."""

import click

from thoughtkeep.cli.local import run_locally
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.store.database import direct_connection
from thoughtkeep.ops.master_key import key_users, rotate_master_key


@click.group()
def command() -> None:
    """Manage the key that wraps every account's key."""


@command.command()
def rotate() -> None:
    """Make a new master key, and rewrap every account. If it is interrupted, run it again."""
    rotation = run_locally(rotate_master_key)
    verb = "Finished the rotation" if rotation.resumed else "Rotated"
    click.echo(f"{verb} to the master key {rotation.key_id}. Accounts rewrapped: {rotation.accounts}.")
    click.echo("Replace your copy of the key now: your old copy opens only the older backups.")


@command.command("list")
def list_() -> None:
    """Show each key's id, the current one first, and what needs it. The keys themselves are never shown."""

    async def work(runtime: Runtime) -> dict[str, list[str]]:
        async with direct_connection(runtime.admin_url) as admin:
            return await key_users(admin, runtime.settings)

    for key_id, users in run_locally(work).items():
        click.echo(f"{key_id}  needed by {', '.join(users) or 'nothing here'}")
