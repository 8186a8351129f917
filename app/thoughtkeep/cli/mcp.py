"""`thoughtkeep mcp`: the stdio bridge."""

from pathlib import Path

import click
import httpx2

from thoughtkeep.cli.bridge.proxy import Bridge, Project
from thoughtkeep.cli.client import current_login

# Consolidation answers only when it is done.
TIMEOUT = httpx2.Timeout(600, connect=5)


@click.command("mcp")
@click.option("--repo", help="The repository's name. By default its git remote, or else its folder.")
@click.option(
    "--folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The project. By default the client's first root, or else the working folder.",
)
@click.option("--personal", is_flag=True, help="Serve the personal memory's tools, not a repository's.")
@click.option("--with-personal", is_flag=True, help="Serve the personal memory's tools too.")
def command(repo: str | None, folder: Path | None, personal: bool, with_personal: bool) -> None:
    """Serve MCP over stdio, for the repository that you are in."""
    login = current_login()
    headers = {"Authorization": f"Bearer {login.api_key}"}
    with httpx2.Client(base_url=login.url, headers=headers, timeout=TIMEOUT) as client:
        Bridge(client, None if personal else Project(folder, repo, with_personal)).serve()
