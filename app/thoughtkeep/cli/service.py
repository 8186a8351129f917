"""`thoughtkeep service`."""

import os

import click

from thoughtkeep.core.settings import load_settings
from thoughtkeep.ops.service import install_service, uninstall_service


@click.group()
def command() -> None:
    """Keep the server running with systemd. With Docker, the restart policy does that."""


@command.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8421, show_default=True, type=click.IntRange(1, 65535))
def install(host: str, port: int) -> None:
    """Start the server now, and at every boot. Stop a server that you started by hand first."""
    click.echo(f"Installed and started {install_service(load_settings(), host, port)}.")
    if os.geteuid() != 0:
        click.echo("For it to run while you are logged out, also run: loginctl enable-linger")


@command.command()
def uninstall() -> None:
    """Stop the service and remove it. Your data stays."""
    uninstall_service()
    click.echo("Removed the service. Your data is still there.")
