"""`thoughtkeep quality`."""

import json
from pathlib import Path

import click

from thoughtkeep.cli.bridge.checkout import find_checkout
from thoughtkeep.cli.client import call, printable
from thoughtkeep.cli.repo import repo_option


@click.command("quality")
@repo_option
@click.option("--json", "as_json", is_flag=True, help="Print the whole reply.")
def command(repo: str | None, as_json: bool) -> None:
    """Score a repository's memory from 0 to 1, and suggest what to mend."""
    quality = call("GET", "/api/repos/quality", repo=find_checkout(Path.cwd(), repo).name)
    if as_json:
        click.echo(json.dumps(quality, indent=2))
        return
    click.secho(f"Score {quality['score']:.2f}, over {quality['memories']} memories", bold=True)
    for check in quality["checks"]:
        click.echo(f"{check['affected']:>6}  {check['name'].replace('_', ' ')}")
        if check["suggestion"]:
            click.echo(f"        {check['suggestion']}")
        for example in check["examples"]:
            click.secho(printable(f"        {example['id']}  {example['text'][:70]}"), dim=True)
