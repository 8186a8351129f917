"""`kill -9` the server, the worker and Postgres at random, under capture, enrichment, import and sleep."""

import os
import random
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from evals.faults.findings import Findings
from evals.faults.traffic import Writer, audit, repeating
from evals.measure import wait_until
from evals.server import START_SECONDS, THOUGHTKEEP, OwnServer, serve
from thoughtkeep.core.settings import Settings
from thoughtkeep.core.store.embedded import private_postgres
from thoughtkeep.core.store.embedded.postmaster import find_postmaster

SECONDS_BETWEEN = (0.5, 5.0)


class Worker:
    """A `thoughtkeep worker` beside the server."""

    def __init__(self, server: OwnServer) -> None:
        self._server = server
        self._output = server.data_dir / "evals-worker.log"

    def start(self) -> None:
        """Start it, and wait until it works."""
        with self._output.open("wb") as log:
            self.process = subprocess.Popen(
                [*THOUGHTKEEP, "worker"], env=self._server.env, stdout=log, stderr=log
            )
        wait_until(lambda: "is running" in self._output.read_text(), "the worker", START_SECONDS, 0.2)


def kills(rounds: int, seed: int) -> Findings:
    """Kill the server, the worker and Postgres, each a process of its own, and lose nothing."""
    findings, chance = Findings(), random.Random(seed)
    with (
        tempfile.TemporaryDirectory(prefix="evals-") as folder,
        private_postgres(Path(folder, "database"), Settings().cache_dir) as postgres,
        serve(
            Path(folder, "server"),
            {"DATABASE_URL": postgres.url, "DATABASE_ADMIN_URL": postgres.admin_url},
            ["--no-worker"],
        ) as server,
    ):
        writers = single, batch, importer = [Writer(server.user(name)) for name in ("one", "batch", "import")]
        admin, worker = Writer(server.admin()), Worker(server)

        def sleep() -> None:
            admin.post("/api/admin/consolidate", json={"user_id": chance.choice(writers).user.id})

        worker.start()
        try:
            with repeating(
                (single.capture, 0.3), (batch.capture_batch, 2), (importer.upload, 12), (sleep, 10)
            ):
                for _ in range(rounds):
                    time.sleep(chance.uniform(*SECONDS_BETWEEN))
                    victim = chance.choice(["server", "worker", "postgres"])
                    findings.values[f"kills_of_{victim}"] = findings.values.get(f"kills_of_{victim}", 0) + 1
                    if victim == "postgres":
                        _kill_postgres(Path(folder, "database/postgres"))
                        wait_until(server.healthy, "the server to find Postgres again", START_SECONDS, 0.2)
                    else:
                        _kill_and_restart(server if victim == "server" else worker)
            findings.values["sleeps_started"] = sum(200 <= each.status < 300 for each in admin.replies)
            findings.expect(
                importer.imports and findings.values["sleeps_started"], "Import or sleep never ran."
            )
            audit(findings, server, [*writers, admin])
        finally:
            worker.process.terminate()
            worker.process.wait()
    return findings


def _kill_and_restart(victim: OwnServer | Worker) -> None:
    victim.process.kill()
    victim.process.wait()
    victim.start()


def _kill_postgres(cluster: Path) -> None:
    """The postmaster and every process under it, as a power cut would. Its supervisor starts it again."""
    postmaster = find_postmaster(cluster)
    if postmaster is None:
        raise RuntimeError("Postgres had already stopped.")
    for pid in [postmaster.pid, *(child.pid for child in psutil.Process(postmaster.pid).children())]:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
