"""`thoughtkeep remember`."""

import json
import re
from pathlib import Path
from typing import Any

import click

from thoughtkeep.cli.client import call, connect

_ONLY_AN_ADDRESS = re.compile(r"(?i)https?://[\w.-]+(:\d{1,5})?([/?#]\S{0,1700})?")


@click.command()
@click.argument("text", nargs=-1)
@click.option(
    "--file",
    "files",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Keep this file, with TEXT as its caption. May be given more than once.",
)
@click.option(
    "--link", "url", metavar="URL", help="Keep this link and its page, with TEXT as your words on it."
)
@click.option("--tag", "tags", multiple=True, help="May be given more than once.")
@click.option("--space")
@click.option("--category")
@click.option("--at", "captured_at", metavar="TIME", help="When it was thought, in ISO 8601.")
@click.option("--json", "as_json", is_flag=True, help="Print the whole thought.")
def command(
    text: tuple[str, ...], files: tuple[Path, ...], url: str | None, as_json: bool, **fields: object
) -> None:
    """Keep a thought, a file or a link. With - for TEXT, it is read from standard input.

    A TEXT that is only a web address is kept as a link.
    """
    if not (text or files or url) or (files and url):
        raise click.UsageError("Give TEXT, a file with --file, or a link with --link.")
    try:
        written = click.open_file("-", encoding="utf-8-sig").read() if text == ("-",) else " ".join(text)
    except UnicodeError:
        raise click.ClickException("Standard input is not UTF-8 text. Use --file for a file.") from None
    draft = {"text": written, **fields}
    url = url or (written.strip() if _ONLY_AN_ADDRESS.fullmatch(written.strip()) else None)
    route = "/api/links" if url else "/api/thoughts"
    for thought in (
        (_send(path, draft) for path in files) if files else [call("POST", route, draft | {"url": url})]
    ):
        click.echo(json.dumps(thought, indent=2) if as_json else f"Remembered as {thought['id']}")


def _send(path: Path, draft: dict[str, object]) -> Any:
    form = {name: value for name, value in draft.items() if value} | {"tags": json.dumps(draft["tags"])}
    name = path.name.encode(errors="replace").decode()
    with path.open("rb") as stream, connect() as client:
        return client.post("/api/files", data=form, files={"file": (name, stream)}).json()
