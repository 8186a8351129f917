"""`thoughtkeep recall`."""

import json
import textwrap
from datetime import timedelta
from typing import Any

import click

from thoughtkeep.cli.client import call, printable


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", default=10, show_default=True)
@click.option("--space")
@click.option("--all-spaces", is_flag=True)
@click.option("--tag", "tags", multiple=True, help="May be given more than once.")
@click.option("--category")
@click.option("--since", metavar="TIME")
@click.option("--until", metavar="TIME")
@click.option("--fast", "mode", flag_value="fast", default=None, help="Skip the rerank.")
@click.option("--json", "as_json", is_flag=True, help="Print the whole reply.")
def command(query: tuple[str, ...], as_json: bool, **fields: object) -> None:
    """Find thoughts by their meaning and their words."""
    recalled = call("POST", "/api/recall", {"query": " ".join(query), **fields})
    if as_json:
        click.echo(json.dumps(recalled, indent=2))
        return
    for warning in recalled["degraded"]:
        click.secho(warning, fg="yellow", err=True)
    for result in recalled["results"]:
        click.secho(f"{result['captured_at'][:10]}  {result['score']:.2f}  {result['id']}", dim=True)
        if file := result.get("file"):
            click.secho(printable(f"  {file['name']}{_place(result['place'] or {})}"), dim=True)
        click.echo(textwrap.indent(printable(result.get("passage") or result["text"]), "  "))
    if not recalled["results"]:
        click.echo("Nothing found.", err=True)


def _place(place: dict[str, Any]) -> str:
    if place.get("seconds") is not None:
        return f", at {timedelta(seconds=int(place['seconds']))}"
    return f", page {place['page']}" if place.get("page") else ""
