"""Readers that turn a benchmark's files into conversations. Public data is read from a path, never kept."""

from collections.abc import Callable
from pathlib import Path

from evals.datasets.beam import read_beam
from evals.datasets.conversation import Conversation
from evals.datasets.locomo import read_locomo
from evals.datasets.longmemeval import read_longmemeval

READERS: dict[str, Callable[[Path], list[Conversation]]] = {
    "locomo": read_locomo,
    "beam": read_beam,
    "longmemeval": read_longmemeval,
}
