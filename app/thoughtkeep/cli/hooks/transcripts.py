"""Claude Code's and Codex's transcripts, read as the turns that hooks would have sent."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from thoughtkeep.cli.hooks.asking import OPENING, lessons_in_summary, only_lessons
from thoughtkeep.cli.hooks.turns import Turn, sendable, tool_outputs, without_echoes

# How far back an answer is compared with tools' output.
RECENT_BYTES = 512 * 1024

Record = dict[str, Any]


class Transcript:
    def __init__(self) -> None:
        self.agent = self.session = self.folder = self.remote = ""
        self.turns: list[Turn] = []
        self.visited: set[str] = set()
        """Every folder that the agent worked in."""


def read_ends(path: Path) -> tuple[Record, list[Record]]:
    """A transcript's first record, and those of its last stretch."""
    if not path.is_file():
        return {}, []
    with path.open("rb") as file:
        first = next(_records([file.readline(RECENT_BYTES)]), {})
        file.seek(max(0, path.stat().st_size - RECENT_BYTES))
        return first, list(_records(file))


def read_transcript(path: Path) -> Transcript:
    """Each prompt, and the last answer to it. A file of another kind has no turns."""
    transcript = Transcript()
    outputs: list[str] = []
    answer: Turn | None = None
    asked = False

    def close_turn() -> None:
        if answer:
            answer["text"] = sendable(without_echoes(answer["text"], outputs))
            transcript.turns.append(answer)

    with path.open("rb") as file:
        for record in _records(file):
            outputs += tool_outputs(record)
            if folder := record.get("payload", record).get("cwd"):
                transcript.visited.add(folder)
            role, text = (_codex if "payload" in record else _claude)(record, transcript)
            if role == "hook":
                close_turn()
                answer, asked = None, True
            elif role == "summary":
                close_turn()
                answer = Turn(role="agent", text=lessons_in_summary(text), at=record.get("timestamp"))
                close_turn()
                answer = None
            elif role == "assistant" and text:
                text = only_lessons(text) if asked else text
                answer = Turn(role="agent", text=text, at=record.get("timestamp"))
            elif role == "user" and (text := sendable(text)):
                close_turn()
                answer, asked, outputs = None, False, _latest(outputs)
                transcript.turns.append(Turn(role="user", text=text, at=record.get("timestamp")))
    close_turn()
    return transcript if transcript.session and transcript.folder else Transcript()


def _records(lines: Iterable[bytes]) -> Iterator[Record]:
    for line in lines:
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            continue  # A transcript that is still being written ends in half a line.
        if isinstance(record, dict):
            yield record


def _latest(outputs: list[str]) -> list[str]:
    return ["\n".join(outputs)[-RECENT_BYTES:]]


def _claude(record: Record, transcript: Transcript) -> tuple[str, str]:
    if record.get("subtype") == "stop_hook_summary" and OPENING in str(record.get("hookAdditionalContext")):
        return "hook", ""
    # In these the "user" is the program or another agent.
    made_up = ("isSidechain", "isMeta", "isApiErrorMessage")
    if record.get("type") not in ("user", "assistant") or any(map(record.get, made_up)):
        return "", ""
    transcript.agent = "claude-code"
    transcript.session = transcript.session or record.get("sessionId", "")
    transcript.folder = transcript.folder or record.get("cwd", "")
    texts = _texts(record["message"]["content"])
    role = "summary" if record.get("isCompactSummary") else record["type"]
    return role, "\n\n".join(each for each in texts if not each.startswith("[Request interrupted"))


def _codex(record: Record, transcript: Transcript) -> tuple[str, str]:
    payload = record["payload"]
    if record.get("type") == "session_meta" and not transcript.agent:
        transcript.agent = "codex"
        if not isinstance(payload.get("source"), dict):  # That would name the agent which started this one.
            transcript.session, transcript.folder = payload["id"], payload.get("cwd", "")
            transcript.remote = (payload.get("git") or {}).get("repository_url") or ""
    if record.get("type") != "response_item" or payload.get("type") != "message":
        return "", ""
    texts = [each for each in _texts(payload["content"]) if not each.startswith("# AGENTS.md instructions")]
    if any(each.startswith("<hook_prompt") and OPENING in each for each in texts):
        return "hook", ""
    return payload["role"], "\n\n".join(texts)


def _texts(content: str | list[Record]) -> list[str]:
    if isinstance(content, str):
        return [content]
    return [part["text"] for part in content if part.get("type") in ("text", "input_text", "output_text")]
