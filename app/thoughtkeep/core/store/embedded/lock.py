"""One server for each data folder. The kernel frees the lock however its holder dies."""

import fcntl
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal

from thoughtkeep.core.errors import Conflict

log = logging.getLogger(__name__)

_LOCK_FILE = "server.lock"
_READY = "ready"
_COMMAND = "command"
# Long enough to outlast a server that is just stopping.
_PATIENCE_SECONDS = 3.0
_RETRY_SECONDS = 0.05


@dataclass(frozen=True)
class FolderLock:
    """Held by the process that runs the folder's database."""

    _file: IO[str]
    _briefly: bool

    def announce_ready(self) -> None:
        """Tell commands that wait beside the server that they can connect."""
        if not self._briefly:
            print(_READY, end="", file=self._file, flush=True)


@contextmanager
def only_server(data_dir: Path, *, briefly: bool = False) -> Iterator[FolderLock]:
    """Hold the data folder, or refuse because a server does.

    A command holds it `briefly`. Others wait for their turn, since its database goes when it ends.
    """
    deadline, said_why = time.monotonic() + _PATIENCE_SECONDS, False
    with (data_dir / _LOCK_FILE).open("a") as file:
        while not _take(file, fcntl.LOCK_EX):
            if (data_dir / _LOCK_FILE).read_text() == _COMMAND:
                if not said_why:
                    log.warning("Waiting for another thoughtkeep command to finish with %s.", data_dir)
                deadline, said_why = time.monotonic() + _PATIENCE_SECONDS, True
            elif time.monotonic() > deadline:
                raise Conflict(
                    f"Thoughtkeep is already running on {data_dir}. "
                    "Stop it first, or set THOUGHTKEEP_DATA_DIR to another folder.",
                    code="already_running",
                )
            time.sleep(_RETRY_SECONDS)
        file.truncate(0)
        if briefly:
            print(_COMMAND, end="", file=file, flush=True)
        yield FolderLock(file, briefly)


def server_state(data_dir: Path) -> Literal["absent", "starting", "ready"]:
    """Whether a server holds the data folder, and how far it has come."""
    if not (data_dir / _LOCK_FILE).exists():
        return "absent"
    with (data_dir / _LOCK_FILE).open() as file:
        if _take(file, fcntl.LOCK_SH) or (said := file.read()) == _COMMAND:
            return "absent"
        return "ready" if said == _READY else "starting"


def _take(file: IO[str], mode: int) -> bool:
    try:
        fcntl.flock(file, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
