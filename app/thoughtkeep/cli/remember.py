"""`thoughtkeep remember`."""

import json
from pathlib import Path
from typing import Any

import click

from thoughtkeep.cli.client import call, connect


@click.command()
@click.argument("text", nargs=-1)
@click.option(
    "--file",
    "files",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Keep this file, with TEXT as its caption. May be given more than once.",
)
@click.option("--tag", "tags", multiple=True, help="May be given more than once.")
@click.option("--space")
@click.option("--category")
@click.option("--at", "captured_at", metavar="TIME", help="When it was thought, in ISO 8601.")
@click.option("--json", "as_json", is_flag=True, help="Print the whole thought.")
def command(text: tuple[str, ...], files: tuple[Path, ...], as_json: bool, **fields: object) -> None:
    """Keep a thought or a file. With - for TEXT, it is read from standard input."""
    if not (text or files):
        raise click.UsageError("Give TEXT, or a file with --file.")
    try:
        written = click.open_file("-", encoding="utf-8-sig").read() if text == ("-",) else " ".join(text)
    except UnicodeError:
        raise click.ClickException("Standard input is not UTF-8 text. Use --file for a file.") from None
    draft = {"text": written, **fields}
    for thought in (
        (_send(path, draft) for path in files) if files else [call("POST", "/api/thoughts", draft)]
    ):
        click.echo(json.dumps(thought, indent=2) if as_json else f"Remembered as {thought['id']}")


def _send(path: Path, draft: dict[str, object]) -> Any:
    form = {name: value for name, value in draft.items() if value} | {"tags": json.dumps(draft["tags"])}
    name = path.name.encode(errors="replace").decode()
    with path.open("rb") as stream, connect() as client:
        return client.post("/api/files", data=form, files={"file": (name, stream)}).json()
