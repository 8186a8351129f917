"""A turn of a conversation, cut down to what may leave this machine."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, TypedDict

from thoughtkeep.language.prose import own_words
from thoughtkeep.memory.capture.passwords import mask_passwords
from thoughtkeep.memory.capture.secrets import mask_secrets

OPT_OUT_FILE = ".no-thoughtkeep"
LONGEST_READ = 200_000
LONGEST_TURN = 20_000
TOPIC_CHARACTERS = 300
# A sentence is an echo if most of its runs of so many words stand in a tool's output.
ECHO_WORDS = 4

_TOOL_OUTPUTS = ("tool_result", "function_call_output", "custom_tool_call_output")
_WORD = re.compile(r"\w+")
_SENTENCE_END = re.compile(r"(?<=[.!?] )|(?<=\n)")


class Turn(TypedDict):
    role: Literal["user", "agent"]
    text: str
    at: str | None


def has_opted_out(folder: Path) -> bool:
    """Whether this folder, or one above it, is to be left alone."""
    return any(os.path.lexists(each / OPT_OUT_FILE) for each in (folder, *folder.parents))


def sendable(text: str) -> str:
    """The sender's own words, with secrets masked."""
    whole = text[:LONGEST_READ].replace("\0", "").encode(errors="replace").decode()
    return mask_passwords(own_words(mask_secrets(whole)[0])[:LONGEST_TURN])[:LONGEST_TURN]


def without_echoes(answer: str, outputs: Iterable[str]) -> str:
    """An answer without the sentences that only repeat a file, a web page or a command's output."""
    sentences = [(each, set(_runs(each))) for each in _SENTENCE_END.split(answer[:LONGEST_READ])]
    said = {run for _, runs in sentences for run in runs}
    echoed = {run for output in outputs for run in said.intersection(_runs(output))}
    return "".join(
        each if 2 * len(runs & echoed) <= len(runs) else "\n" * each.endswith("\n")
        for each, runs in sentences
    )


def tool_outputs(value: Any, *, inside: bool = False) -> Iterator[str]:
    """What tools gave, in a record of Claude Code's, Codex's or Gemini CLI's transcript."""
    if isinstance(value, dict):
        inside = inside or value.get("type") in _TOOL_OUTPUTS or "functionResponse" in value
        value = list(value.values())
    if isinstance(value, list):
        for each in value:
            yield from tool_outputs(each, inside=inside)
    elif inside and isinstance(value, str):
        yield value


def _runs(text: str) -> Iterator[tuple[str, ...]]:
    words = _WORD.findall(text.lower())
    return zip(*(words[start:] for start in range(ECHO_WORDS)), strict=False)
