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


def attend(
    command: Sequence[str], env: dict[str, str], folder: Path, until: Callable[[], bool], seconds: float
) -> None:
    """Let it run until something holds, or the time is up."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (50, 120))
    deadline = time.monotonic() + seconds
    env = env | {"TERM": "xterm-256color"}
    with subprocess.Popen(command, env=env, cwd=folder, preexec_fn=lambda: os.login_tty(theirs)) as program:
        try:
            while time.monotonic() < deadline and not until():
                time.sleep(0.5)
                while select.select([ours], [], [], 0)[0]:
                    os.read(ours, 65_536)
        finally:
            os.killpg(program.pid, signal.SIGKILL)
    os.close(ours)
    os.close(theirs)
