"""`thoughtkeep import-conversations`: learn from the transcripts that Claude Code and Codex have kept."""

import sys
from collections import Counter
from pathlib import Path, PureWindowsPath

import click
import httpx2

from thoughtkeep.cli.bridge.checkout import find_checkout, remote_name
from thoughtkeep.cli.bridge.clients import known_clients
from thoughtkeep.cli.client import connect, printable
from thoughtkeep.cli.hooks.transcripts import Transcript, read_transcript
from thoughtkeep.cli.hooks.turns import TOPIC_CHARACTERS, has_opted_out
from thoughtkeep.core.errors import Problem, Unauthorized
from thoughtkeep.language.prose import is_a_request

TURNS_A_REQUEST = 100


@click.command("import-conversations")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(exists=True, path_type=Path))
def command(paths: tuple[Path, ...]) -> None:
    """Keep the lessons of past conversations with Claude Code and Codex, each in its repository.

    PATH is a transcript or a folder of them; by default, those two programs' own.
    Running it again adds nothing.
    """
    places = paths or [folder for client in known_clients().values() for folder in client.transcripts]
    files = [file for place in places for file in ([place] if place.is_file() else place.rglob("*.jsonl"))]
    read: Counter[str] = Counter()
    added: Counter[str] = Counter()
    failed = False
    with connect() as client:
        for file in sorted(files):
            try:
                transcript = read_transcript(file)
                if transcript.turns and not any(has_opted_out(Path(each)) for each in transcript.visited):
                    repo = _repository(transcript)
                    added[repo] += _send(client, repo, transcript)
                    read[repo] += 1
            except Unauthorized:
                raise
            except (Problem, OSError, LookupError, TypeError, ValueError, AttributeError) as error:
                cause = (
                    error if isinstance(error, Problem | OSError) else "its records have an unknown shape."
                )
                click.secho(printable(f"{file} was not imported: {cause}"), fg="red", err=True)
                failed = True
    for repo, count in sorted(read.items()):
        click.echo(printable(f"{repo}: conversations read: {count}, memories added: {added[repo]}"))
    if not (read or failed):
        raise click.ClickException(f"No conversation was found in {', '.join(map(str, places))}.")
    sys.exit(failed)


def _repository(transcript: Transcript) -> str:
    if name := remote_name(transcript.remote):
        return name
    folder = Path(transcript.folder)
    # A Windows path knows both kinds of slash, so it names a folder from any machine.
    return find_checkout(folder).name if folder.is_dir() else PureWindowsPath(folder).name or "root"


def _send(client: httpx2.Client, repo: str, transcript: Transcript) -> int:
    topic = next((turn["text"] for turn in transcript.turns if turn["role"] == "user"), "")
    body = {"agent": transcript.agent, "session": transcript.session, "topic": topic[:TOPIC_CHARACTERS]}
    added = 0
    for start in range(0, len(transcript.turns), TURNS_A_REQUEST):
        turns = transcript.turns[start : start + TURNS_A_REQUEST]
        reply = client.post("/api/repos/conversations", params={"repo": repo}, json=body | {"turns": turns})
        added += reply.json()["added"]
        for turn in turns:
            if turn["role"] == "user" and is_a_request(turn["text"]):
                body["last_prompt"] = turn["text"][:TOPIC_CHARACTERS]
    return added
