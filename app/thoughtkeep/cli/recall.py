"""`thoughtkeep recall`."""

import json
import textwrap
from datetime import timedelta
from typing import Any

import click

from thoughtkeep.cli.client import call, printable

LIMIT = 10
# As in the tools and on the search page, a result under this score is probably no answer.
GOOD_SCORE = 0.2
FEWEST = 3


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=int, help=f"Show this many, even weak ones. By default, {LIMIT} good ones.")
@click.option("--space")
@click.option("--all-spaces", is_flag=True)
@click.option("--tag", "tags", multiple=True, help="May be given more than once.")
@click.option("--category")
@click.option("--since", metavar="TIME")
@click.option("--until", metavar="TIME")
@click.option("--fast", "mode", flag_value="fast", default=None, help="Skip the rerank.")
@click.option("--json", "as_json", is_flag=True, help="Print the whole reply.")
def command(query: tuple[str, ...], limit: int | None, as_json: bool, **fields: object) -> None:
    """Find thoughts by their meaning and their words."""
    asked = {"query": " ".join(query), "limit": LIMIT if limit is None else limit, **fields}
    recalled = call("POST", "/api/recall", asked)
    if as_json:
        click.echo(json.dumps(recalled, indent=2))
        return
    for warning in recalled["degraded"]:
        click.secho(warning, fg="yellow", err=True)
    good = [each for each in recalled["results"] if each["score"] >= GOOD_SCORE]
    weak = [each for each in recalled["results"] if each["score"] < GOOD_SCORE]
    for result in good:
        _show(result)
    if weak := weak if limit else weak[: max(0, FEWEST - len(good))]:
        click.secho("Weaker matches:" if good else "Nothing matches well. The nearest:", dim=True, err=True)
    for result in weak:
        _show(result)
    if not recalled["results"]:
        click.echo("Nothing found.", err=True)


def _show(result: dict[str, Any]) -> None:
    head = click.style(f"{result['captured_at'][:10]}  {result['score']:.2f}  {result['id']}", dim=True)
    status = "completed" if result.get("finished_by") else result["status"]
    marks = ["outdated"] * bool(result.get("outdated_by")) + [status] * (status != "open")
    click.echo("  ".join([head, *(click.style(mark, fg="yellow") for mark in marks)]))
    if file := result.get("file"):
        click.secho(printable(f"  {file['name']}{_place(result['place'] or {})}"), dim=True)
    click.echo(textwrap.indent(printable(result.get("passage") or result["text"]), "  "))


def _place(place: dict[str, Any]) -> str:
    if place.get("seconds") is not None:
        return f", at {timedelta(seconds=int(place['seconds']))}"
    return f", page {place['page']}" if place.get("page") else ""
