"""Readers that turn a benchmark's files into conversations. Public data is read from a path, never kept."""

from collections.abc import Callable
from pathlib import Path

import click
import ijson

from evals.datasets.beam import read_beam
from evals.datasets.conversation import Conversation
from evals.datasets.lives import read_lives
from evals.datasets.locomo import read_locomo
from evals.datasets.longmemeval import read_longmemeval

READERS: dict[str, Callable[[Path], list[Conversation]]] = {
    "lives": read_lives,
    "locomo": read_locomo,
    "beam": read_beam,
    "longmemeval": read_longmemeval,
}
_MISSHAPEN = (LookupError, TypeError, ValueError, AttributeError, OverflowError, OSError, ijson.JSONError)


def read(name: str, path: Path) -> list[Conversation]:
    """Read a data set, or stop with the reason: a run that silently asked nothing would mislead."""
    try:
        conversations = READERS[name](path)
    except _MISSHAPEN as error:
        cause = f"it has no field {error}" if isinstance(error, KeyError) else error
        raise click.ClickException(f"{path} cannot be read as {name}: {cause}") from error
    if not any(each.questions for each in conversations):
        raise click.ClickException(f"{path} holds no {name} question. `--help` says what to give.")
    return conversations
