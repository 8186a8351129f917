"""One server for each data folder. The kernel frees the lock however its holder dies."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal

from thoughtkeep.errors import Conflict

_LOCK_FILE = "server.lock"
_READY = "ready"
# Long enough to outlast a command that holds the folder for a moment.
_PATIENCE_SECONDS = 3.0
_RETRY_SECONDS = 0.05


@dataclass(frozen=True)
class FolderLock:
    """Held by the process that runs the folder's database."""

    _file: IO[str]

    def announce_ready(self) -> None:
        """Tell commands that wait beside the server that they can connect."""
        self._file.write(_READY)
        self._file.flush()


@contextmanager
def only_server(data_dir: Path) -> Iterator[FolderLock]:
    """Hold the data folder, or refuse because another process does."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    with (data_dir / _LOCK_FILE).open("a") as file:
        while not _take(file, fcntl.LOCK_EX):
            if time.monotonic() > deadline:
                raise Conflict(
                    f"Thoughtkeep is already running on {data_dir}. "
                    "Stop it first, or set THOUGHTKEEP_DATA_DIR to another folder.",
                    code="already_running",
                )
            time.sleep(_RETRY_SECONDS)
        file.truncate(0)
        yield FolderLock(file)


def server_state(data_dir: Path) -> Literal["absent", "starting", "ready"]:
    """Whether a process holds the data folder, and how far it has come."""
    if not (data_dir / _LOCK_FILE).exists():
        return "absent"
    with (data_dir / _LOCK_FILE).open() as file:
        if _take(file, fcntl.LOCK_SH):
            return "absent"
        return "ready" if file.read() == _READY else "starting"


def _take(file: IO[str], mode: int) -> bool:
    try:
        fcntl.flock(file, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
