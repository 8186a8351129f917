"""`thoughtkeep backup`."""

import asyncio
import json

import click
from rich.filesize import decimal

from thoughtkeep.cli.local import run_locally, with_database
from thoughtkeep.core.settings import load_settings
from thoughtkeep.ops.backup.create import create_backup, prune_backups
from thoughtkeep.ops.backup.folder import NO_KEY_NOTICE, Backup, backup_dir, list_backups
from thoughtkeep.ops.backup.restore import restore_backup


@click.group()
def command() -> None:
    """Back up and restore the whole store, on the server's machine."""


@command.command()
@click.option("--json", "as_json", is_flag=True)
def create(as_json: bool) -> None:
    """Make a backup. The server can keep running."""
    backup = run_locally(create_backup)
    click.echo(json.dumps(_described(backup)) if as_json else f"Made {backup.path}: {_contents(backup)}.")
    click.echo(NO_KEY_NOTICE, err=as_json)


@command.command("list")
@click.option("--json", "as_json", is_flag=True)
def list_(as_json: bool) -> None:
    """List the backups, newest first."""
    settings = load_settings()
    backups, damaged = list_backups(settings)
    if as_json:
        click.echo(json.dumps([_described(backup) for backup in backups]))
    else:
        lines = [f"{backup.name}  {_contents(backup)}" for backup in backups]
        click.echo("\n".join(lines) or f"There is no backup in {backup_dir(settings)}.")
    for path in damaged:
        click.echo(f"{path.name}  cannot be restored: its manifest is unreadable", err=True)


@command.command()
@click.argument("backup")
@click.option("--replace", is_flag=True, help="Replace the accounts in the database, after backing them up.")
def restore(backup: str, replace: bool) -> None:
    """Restore a backup, given by its name or its folder. Stop the server first."""
    with with_database(load_settings()) as settings:
        restored = asyncio.run(restore_backup(settings, backup, replace=replace))
    if restored.replaced:
        click.echo(f"What the database held is in the backup {restored.replaced.name}.")
    click.echo(f"Restored {restored.backup.name}: {_contents(restored.backup)}. Every row count matched.")
    for warning in restored.warnings:
        click.secho(warning, fg="yellow", err=True)


@command.command()
@click.option("--keep", type=click.IntRange(1), help="How many to keep; the setting backups_kept by default.")
def prune(keep: int | None) -> None:
    """Delete all but the newest backups. Retired master keys stay."""
    removed = run_locally(lambda runtime: prune_backups(runtime, keep or runtime.settings.backups_kept))
    click.echo("\n".join(f"Deleted {backup.name}" for backup in removed) or "There was nothing to delete.")


def _contents(backup: Backup) -> str:
    rows = backup.manifest.rows
    return f"{decimal(backup.manifest.size)}, accounts: {rows['account']:,}, thoughts: {rows['thought']:,}"


def _described(backup: Backup) -> dict[str, object]:
    return {"name": backup.name, "path": str(backup.path), **backup.manifest.model_dump(mode="json")}
