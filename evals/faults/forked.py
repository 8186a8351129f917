"""`thoughtkeep` commands as real processes, forked from one that has done the imports.

Importing takes two seconds of CPU, which is most of a start, and a trial starts hundreds.
"""

import multiprocessing
import os
from collections.abc import Mapping, Sequence
from multiprocessing.process import BaseProcess
from pathlib import Path

from thoughtkeep.cli.commands import main

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["evals.faults.preloaded"])


def fork(arguments: Sequence[str], env: Mapping[str, str], output: Path) -> BaseProcess:
    """Start a command, which appends what it prints to `output`."""
    output.touch()
    process = _FORKS.Process(target=_run, args=(list(arguments), dict(env), output), daemon=True)
    process.start()
    return process


def _run(arguments: list[str], env: dict[str, str], output: Path) -> None:
    os.environ.clear()
    os.environ.update(env)
    with output.open("ab") as file:
        for standard in (1, 2):
            os.dup2(file.fileno(), standard)
    main(arguments, prog_name="thoughtkeep")
