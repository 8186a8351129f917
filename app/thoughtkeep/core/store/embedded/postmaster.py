"""The PostgreSQL process: starting it, bringing it back when it dies, and stopping it."""

import logging
import os
import signal
import subprocess
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from logging.handlers import RotatingFileHandler
from pathlib import Path

from thoughtkeep.core.errors import CannotStart
from thoughtkeep.core.store.embedded.programs import as_server, environment

log = logging.getLogger(__name__)

# Postgres starts inside its cluster and knows it by this name. Its account then needs no way through
# the folders above, which under root are often closed to others (/root, or one from mktemp).
CLUSTER_FROM_INSIDE = "/proc/self/cwd"
POLL_SECONDS = 0.02
_RESTART_SECONDS = 1.0
_STOP_SECONDS = 60.0
_LOG_BYTES = 5_000_000
_LOGS_KEPT = 2


@dataclass(frozen=True)
class Postmaster:
    """A live server process, as its pid file describes it."""

    pid: int
    socket_dir: Path
    ready: bool


def socket_prefix(data_dir: Path) -> str:
    """How the names of this folder's socket folders begin, and not those of a copy of it."""
    identity = data_dir.stat()
    return f"thoughtkeep-{identity.st_dev:x}-{identity.st_ino:x}-"


def find_postmaster(cluster: Path) -> Postmaster | None:
    """The process that serves a cluster. A pid file alone proves nothing: ids are reused."""
    try:
        pid, _, _, _, socket_dir, _, _, state = (cluster / "postmaster.pid").read_text().splitlines()
        # In a container, root may read another user's command line, but not their working folder.
        command_line = Path(f"/proc/{pid}/cmdline").read_bytes()
    except (OSError, ValueError):
        return None
    if f"/{socket_prefix(cluster.parent)}".encode() not in command_line:
        return None
    return Postmaster(int(pid), Path(socket_dir), ready=state.strip() == "ready")


@contextmanager
def supervised(binaries: Path, cluster: Path, socket_dir: Path, log_file: Path) -> Iterator[None]:
    """Keep a server running on the cluster for as long as the block does."""
    _stop_leftover(cluster)
    supervisor = _Supervisor(binaries, cluster, socket_dir, log_file)
    supervisor.start()
    try:
        supervisor.wait_until_ready()
        yield
    finally:
        supervisor.stop()


def _stop_leftover(cluster: Path) -> None:
    """A server whose Thoughtkeep was killed has been told to stop, but may still be writing."""
    deadline = time.monotonic() + _STOP_SECONDS
    while leftover := find_postmaster(cluster):
        if time.monotonic() > deadline:
            raise CannotStart(
                f"An earlier PostgreSQL (process {leftover.pid}) still uses {cluster}. End it first.",
                code="postgres_failed",
            )
        with suppress(ProcessLookupError):
            os.kill(leftover.pid, signal.SIGINT)
        time.sleep(POLL_SECONDS)


class _Supervisor(threading.Thread):
    """The parent of the server. It copies the server's output to a rotated file."""

    def __init__(self, binaries: Path, cluster: Path, socket_dir: Path, log_file: Path) -> None:
        super().__init__(name="postgres", daemon=True)
        self._command = as_server(
            binaries / "postgres", "-D", CLUSTER_FROM_INSIDE, "-k", socket_dir, "-c", "listen_addresses="
        )
        self._cluster = cluster
        self._socket_dir = socket_dir
        self._log = RotatingFileHandler(log_file, maxBytes=_LOG_BYTES, backupCount=_LOGS_KEPT)
        self._last_lines: deque[str] = deque(maxlen=5)
        self._process: subprocess.Popen[str] | None = None
        self._exited = threading.Event()
        self._stopping = threading.Event()

    def run(self) -> None:
        with closing(self._log):
            while True:
                try:
                    self._serve()
                except OSError as error:
                    self._last_lines.append(str(error))
                self._exited.set()
                if self._stopping.wait(_RESTART_SECONDS):
                    return
                log.warning("PostgreSQL stopped, and is being started again. See %s.", self._log.baseFilename)

    def _serve(self) -> None:
        # Postgres would take a reused id in these for a live server. Its shared memory still keeps it
        # from starting beside a process of the last one.
        for stale in (self._cluster / "postmaster.pid", *self._socket_dir.glob("*.lock")):
            stale.unlink(missing_ok=True)
        with subprocess.Popen(
            self._command,
            cwd=self._cluster,
            env=environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            start_new_session=True,  # Ctrl-C must let requests finish before the database goes.
        ) as self._process:
            for line in self._process.stdout or ():
                self._last_lines.append(line.rstrip())
                self._log.handle(logging.makeLogRecord({"msg": line.rstrip()}))

    def wait_until_ready(self) -> None:
        """Wait with no deadline: recovery after a crash takes as long as it takes."""
        while not ((found := find_postmaster(self._cluster)) and found.ready):
            if self._exited.wait(POLL_SECONDS):
                cause = "\n".join(self._last_lines)
                raise CannotStart(f"PostgreSQL did not start:\n{cause}", code="postgres_failed")

    def stop(self) -> None:
        """Ask for a fast shutdown, which writes a checkpoint, and wait for it."""
        self._stopping.set()
        while self.is_alive():
            if self._process:
                self._process.send_signal(signal.SIGINT)
            self.join(_RESTART_SECONDS)
