"""`thoughtkeep remember`."""

import json

import click

from thoughtkeep.cli.client import call


@click.command()
@click.argument("text", nargs=-1, required=True)
@click.option("--tag", "tags", multiple=True, help="May be given more than once.")
@click.option("--space")
@click.option("--category")
@click.option("--at", "captured_at", metavar="TIME", help="When it was thought, in ISO 8601.")
@click.option("--json", "as_json", is_flag=True, help="Print the whole thought.")
def command(text: tuple[str, ...], as_json: bool, **fields: object) -> None:
    """Keep a thought. With - for TEXT, it is read from standard input."""
    try:
        written = click.open_file("-", encoding="utf-8-sig").read() if text == ("-",) else " ".join(text)
    except UnicodeError:
        raise click.ClickException(
            "Standard input is not UTF-8 text. Use `thoughtkeep import` for files."
        ) from None
    thought = call("POST", "/api/thoughts", {"text": written, **fields})
    click.echo(json.dumps(thought, indent=2) if as_json else f"Remembered as {thought['id']}")
