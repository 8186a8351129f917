"""`thoughtkeep mcp`: the stdio bridge."""

from pathlib import Path

import click
import httpx2

from thoughtkeep.cli.bridge.checkout import find_checkout
from thoughtkeep.cli.bridge.proxy import Bridge
from thoughtkeep.cli.client import current_login

# Consolidation answers only when it is done.
TIMEOUT = httpx2.Timeout(600, connect=5)


@click.command("mcp")
@click.option("--repo", help="The repository's name. By default its git remote, or else its folder.")
@click.option(
    "--folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default=".",
    help="The project, if it is not the working folder.",
)
@click.option("--personal", is_flag=True, help="Serve the personal memory's tools, not a repository's.")
def command(repo: str | None, folder: Path, personal: bool) -> None:
    """Serve MCP over stdio, for the repository that you are in."""
    login = current_login()
    headers = {"Authorization": f"Bearer {login.api_key}"}
    with httpx2.Client(base_url=login.url, headers=headers, timeout=TIMEOUT) as client:
        Bridge(client, None if personal else find_checkout(folder, repo)).serve()
