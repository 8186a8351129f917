"""Runs a program in a terminal, as a person would."""

import os
import pty
import select
import signal
import subprocess
import termios
import time
from collections.abc import Callable, Sequence
from pathlib import Path

PAUSE_SECONDS = 4


def attend(
    command: Sequence[str],
    env: dict[str, str],
    folder: Path,
    steps: Sequence[tuple[str, Callable[[], bool]]],
    seconds: float,
) -> None:
    """Type each step's line, if it has one, and let it run until the step's end holds or the time is up."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (50, 120))
    deadline = time.monotonic() + seconds
    env = env | {"TERM": "xterm-256color"}

    def watch(until: Callable[[], bool], limit: float) -> None:
        while time.monotonic() < limit and not until():
            time.sleep(0.5)
            while select.select([ours], [], [], 0)[0]:
                os.read(ours, 65_536)

    with subprocess.Popen(command, env=env, cwd=folder, preexec_fn=lambda: os.login_tty(theirs)) as program:
        try:
            for line, until in steps:
                # Keys that come at once are taken for pasted text.
                for keys in (line, "\r") if line else ():
                    watch(lambda: False, time.monotonic() + PAUSE_SECONDS)
                    os.write(ours, keys.encode())
                watch(until, deadline)
            # Claude Code writes a summary to its transcript only after its hook has run.
            watch(lambda: False, time.monotonic() + PAUSE_SECONDS)
        finally:
            os.killpg(program.pid, signal.SIGKILL)
    os.close(ours)
    os.close(theirs)
