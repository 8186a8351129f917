"""A server, a worker, its readers and their Postgres: looking at them, killing them, starting them again."""

import asyncio
import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, Literal, get_args

import asyncpg
import psutil

from evals.faults.forked import fork
from evals.measure import wait_until
from evals.server import START_SECONDS, STOP_SECONDS, OwnServer
from thoughtkeep.core.store.embedded import running_postgres
from thoughtkeep.core.store.embedded.postmaster import find_postmaster
from thoughtkeep.features.files.process import COMMAND as READER

Victim = Literal["postgres", "reader", "worker", "server"]
VICTIMS: tuple[Victim, ...] = get_args(Victim)
# Neither writes anything that a kill could lose or double, and each start would load them.
LIGHT = {"THOUGHTKEEP_RERANK_MODEL": "off", "THOUGHTKEEP_ENTITY_MODEL": "off"}
_SILENT = re.compile(r"Error: The database (is down or busy|does not answer|stopped)")


class Victims(OwnServer):
    """`serve --no-worker` and `worker`. The cluster in `database_dir` is theirs, whoever runs it."""

    def __init__(self, data_dir: Path, database_dir: Path, env: Mapping[str, str]) -> None:
        super().__init__(data_dir, {**LIGHT, **env}, [])
        self._database_dir = database_dir
        self._processes: dict[Victim, BaseProcess] = {}
        self._loop = asyncio.new_event_loop()
        self._connection: asyncpg.Connection | None = None

    def launch(self, victim: Victim) -> None:
        """Start the server or the worker unless it runs, and do not wait for it."""
        if not self.runs(victim):
            serve = ["serve", "--no-worker", "--port", self.url.rpartition(":")[2]]
            self._processes[victim] = fork(serve if victim == "server" else ["worker"], self.env, self.output)

    def runs(self, victim: Victim) -> bool:
        return victim in self._processes and self._processes[victim].is_alive()

    def start(self) -> None:
        """Start the server unless it runs, and wait until it is healthy."""
        self._start("server", self.healthy)

    def stop(self) -> int:
        self._disconnect()
        for victim in VICTIMS:
            if process := self._processes.pop(victim, None):
                process.terminate()
                process.join(STOP_SECONDS)
                process.kill()
        return 0

    def command(self, *arguments: str) -> str:
        output = self.data_dir / "evals-command.log"
        while True:
            output.unlink(missing_ok=True)
            fork(arguments, self.env, output).join()
            if not _SILENT.search(said := output.read_text()):
                return said

    def sql(self, query: str, *arguments: Any) -> list[Any]:
        """On a connection that is kept, since a trial looks many times a second."""
        try:
            if self._connection is None:
                if (postgres := running_postgres(self._database_dir)) is None:
                    raise ConnectionError("Postgres is not running.")
                self._connection = self._loop.run_until_complete(asyncpg.connect(postgres.admin_url))
            return list(self._loop.run_until_complete(self._connection.fetch(query, *arguments)))
        except BaseException:
            self._disconnect()
            raise

    def answers(self) -> bool:
        """Whether Postgres does."""
        with suppress(OSError, asyncpg.PostgresError, asyncpg.InterfaceError):
            return bool(self.sql("SELECT"))
        return False

    def busy_readers(self) -> list[psutil.Process]:
        """The worker's readers that are at work, and not waiting for a file."""
        found = []
        for thread in Path(f"/proc/{self._processes['worker'].pid}/task").glob("*/children"):
            with suppress(psutil.Error, OSError):
                children = [psutil.Process(int(pid)) for pid in thread.read_text().split()]
                found += [each for each in children if READER[-1] in each.cmdline() and _works(each)]
        return found

    def kill(self, victims: Collection[Victim]) -> set[Victim]:
        """SIGKILL them at one moment, and give those that there were to kill."""
        doomed = [(victim, each) for victim in VICTIMS if victim in victims for each in self._of(victim)]
        killed = set()
        for victim, process in doomed:
            with suppress(psutil.NoSuchProcess):
                process.kill()
                killed.add(victim)
        for victim in killed & self._processes.keys():
            self._processes[victim].join()
        if killed & {"postgres", "server"}:
            self._disconnect()
        return killed

    def start_worker(self) -> None:
        """Start a worker, with no wait of 20 seconds for a dead one's leases to run out."""
        self.sql("UPDATE lane SET lease_until = now() WHERE lease_until > now()")
        self.output.write_text("")
        self._start("worker", lambda: "worker is running" in self.output.read_text())

    def _start(self, victim: Victim, is_up: Callable[[], bool]) -> None:
        """A start ends if Postgres is silent for 3 seconds, as on a busy machine. Nothing else may end it."""
        while True:
            self.launch(victim)
            wait_until(lambda: not self.runs(victim) or is_up(), f"the {victim}", START_SECONDS, 0.2)
            if self.runs(victim):
                return
            if not _SILENT.search(said := self.output.read_text()[-3000:]):
                raise RuntimeError(f"The {victim} did not start:\n{said}")
            self.output.write_text("")

    def _of(self, victim: Victim) -> list[psutil.Process]:
        if victim == "reader":
            return self.busy_readers()
        if victim != "postgres":
            return [psutil.Process(self._processes[victim].pid)] if self.runs(victim) else []
        # With every process under it, as a power cut would. Its supervisor starts it again.
        postmaster = find_postmaster(self._database_dir / "postgres")
        return [parent := psutil.Process(postmaster.pid), *parent.children()] if postmaster else []

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.terminate()
            self._connection = None


def _works(process: psutil.Process) -> bool:
    return bool(process.status() == psutil.STATUS_RUNNING)
