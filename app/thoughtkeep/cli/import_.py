"""`thoughtkeep import`."""

import json
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import click
import httpx2
from rich.console import Console
from rich.progress import Progress

from thoughtkeep.cli.client import connect, printable
from thoughtkeep.features.transfer.folder import needs_packing, pack

POLL_SECONDS = 0.3
ERRORS_SHOWN = 20

Json = dict[str, Any]


@click.command("import")
@click.argument("path", required=False, type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--dry-run", is_flag=True, help="Only show what would come in.")
@click.option("--assistant-replies", is_flag=True, help="Import the assistant's side of chats too.")
@click.option("--date-order", type=click.Choice(["day-first", "month-first"]), help="How to read 01/02/2024.")
@click.option("--space", help="Where it all goes. By default chats go to `chats`, the rest to `personal`.")
@click.option("--undo", type=click.UUID, metavar="ID", help="Take an earlier import back.")
@click.option("--enrich", type=click.UUID, metavar="ID", help="Let your LLM enrich an earlier import.")
@click.option("--json", "as_json", is_flag=True, help="Print the whole report.")
def command(path: Path | None, undo: object, enrich: object, as_json: bool, **options: Any) -> None:
    """Import a file, a folder or a zip.

    It knows ChatGPT, Claude, Obsidian and Markdown, Evernote, Notion, Bear and TextBundle, Roam, Logseq,
    Day One, Joplin, Google Keep, Pocket, browser bookmarks, the MCP memory server, mem0, Eigen Mesh,
    plain text, JSON Lines, CSV and its own export. The import goes on if you stop this command.
    """
    if [path, undo, enrich].count(None) != 2:
        raise click.UsageError("Give one of PATH, --undo and --enrich.")
    console = Console(stderr=True)
    with (
        connect() as client,
        Progress(console=console, transient=True, disable=not console.is_terminal) as bar,
    ):
        if path:
            state = _upload(client, bar, path, {name: value for name, value in options.items() if value})
        elif undo:
            state = client.delete(f"/api/imports/{undo}").json()
        else:
            state = client.post(f"/api/imports/{enrich}/enrich").json()
        state = _follow(client, bar, state)
    click.echo(json.dumps(state, indent=2) if as_json else printable("\n".join(_summary(state))))
    sys.exit(state["state"] == "failed")


def _upload(client: httpx2.Client, bar: Progress, path: Path, options: Json) -> Json:
    try:
        with tempfile.TemporaryFile() if needs_packing(path) else path.open("rb") as file:
            if needs_packing(path):
                pack(path, file)
            size = file.seek(0, os.SEEK_END)
            file.seek(0)
            sent = bar.wrap_file(file, size, description="Uploading")
            name = f"{path.name}.zip" if path.is_dir() else path.name
            return dict(client.post("/api/imports", params=options, files={"file": (name, sent)}).json())
    except OSError as error:
        raise click.ClickException(f"{error.filename}: {error.strerror}.") from None


def _follow(client: httpx2.Client, bar: Progress, state: Json) -> Json:
    task = bar.add_task("Reading", total=1)
    while state["state"] in ("running", "undoing"):
        counts = f"{state['imported']:,} stored, {state['searchable']:,} found by meaning"
        bar.update(task, completed=state["progress"], description=counts)
        time.sleep(POLL_SECONDS)
        state = client.get(f"/api/imports/{state['id']}").json()
    return state


def _summary(state: Json) -> list[str]:
    if state["state"] == "undone":
        return [f"The import of {state['name']} is undone."]
    verb = "Would import" if state["dry_run"] else "Imported"
    lines = [
        f"{verb} {state['imported']:,} from {state['name']} ({state['format'] or 'unknown format'}): "
        f"{state['updated']:,} updated, {state['skipped']:,} skipped, {state['error_count']:,} not read."
    ]
    lines += [f"  skipped {count:,}: {reason}" for reason, count in state["skipped_because"].items()]
    lines += [f"  {state['redacted']:,} had a secret masked."] if state["redacted"] else []
    lines += [f"  > {' '.join((each['title'] or each['text']).split())[:100]}" for each in state["preview"]]
    for error in state["errors"][:ERRORS_SHOWN]:
        lines.append(f"  ! {', '.join(filter(None, (error['file'], error['place'])))}: {error['cause']}")
    if (unshown := state["error_count"] - ERRORS_SHOWN) > 0:
        lines.append(f"  ! And {unshown:,} more. --json lists the first {len(state['errors'])}.")
    if state["dry_run"] or not (state["imported"] or state["updated"]):
        return lines
    lines.append(f"Found by keyword now; {state['searchable']:,} by meaning so far, and the rest follow.")
    if (estimate := state["llm_estimate"]) and not state["llm_accepted"]:
        lines.append(
            f"{estimate['model']} could enrich them for about {estimate['tokens']:,} tokens "
            f"({estimate['cost']:.2f} at your prices): thoughtkeep import --enrich {state['id']}"
        )
    return [*lines, f"To take it back: thoughtkeep import --undo {state['id']}"]
