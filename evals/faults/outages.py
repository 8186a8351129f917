"""The database down, the disk full, and SIGTERM, each under a steady stream of writes."""

import errno
import os
import random
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from evals.faults.activities import Importing, Syncing, Uploading
from evals.faults.findings import Findings
from evals.faults.traffic import Writer, audit, repeating
from evals.measure import wait_until
from evals.server import OwnServer, serve
from thoughtkeep.core.store.embedded.postmaster import find_postmaster

OUTAGE_SECONDS = 20
QUICK_SECONDS = 5
RECOVERY_SECONDS = 120
PAUSE_SECONDS = 0.1
FILE_PAUSE_SECONDS = 3
SMALL_DISK = "512m"
_READING = "SELECT FROM lane WHERE kind = 'read_file' AND lease_until > now()"


def database_down() -> Findings:
    """Postgres stops, and cannot start for a while."""
    with serve() as server:
        return _through(server, _postgres_stopped(server.data_dir / "postgres"), server.data_dir)


def disk_full() -> Findings:
    """The data folder's disk, a small tmpfs, fills up. Mounting it takes root."""
    with _small_disk() as disk, serve(disk / "data") as server, tempfile.TemporaryDirectory() as folder:
        return _through(server, _filled(disk), Path(folder))


def sigterm() -> Findings:
    """A stop in mid-stream answers what it began, and hands its jobs back."""
    findings = Findings()
    with serve() as server:
        server.wait_for_models()
        writers = [Writer(server.user(name)) for name in ("one", "two", "three")]
        with repeating(*((writer.capture, 0.001) for writer in writers)):
            time.sleep(3)
            start = time.monotonic()
            findings.expect(server.stop() == 0, "The server did not exit with code 0.")
            findings.at_most("seconds_to_stop", time.monotonic() - start, 30)
        # With no worker, so that the queue stays as the stop left it.
        with serve(server.data_dir, flags=["--no-worker"]) as idle:
            findings.at_most("jobs_left_leased", idle.sql("SELECT count(lease) FROM job")[0][0], 0)
        server.start()
        unanswered = sum(len(writer.stored().keys() - writer.acknowledged) for writer in writers)
        findings.at_most("kept_but_unanswered", unanswered, 0)
        audit(findings, server, writers)
    return findings


def _through(server: OwnServer, outage: AbstractContextManager[None], folder: Path) -> Findings:
    findings = Findings()
    server.wait_for_models()
    writer, reader = Writer(server.user("writer")), Writer(server.user("writer"))

    def recall() -> None:
        reader.post("/api/recall", json={"query": "locker code", "mode": "fast"})

    kinds = (Uploading, Importing, Syncing)
    others = [kind(server.user(kind.name), random.Random(kind.name), folder / kind.name) for kind in kinds]
    work = [(each.work, FILE_PAUSE_SECONDS) for each in others]
    with repeating((writer.capture, PAUSE_SECONDS), (recall, 5 * PAUSE_SECONDS), *work):
        wait_until(lambda: all(each.acknowledged for each in others), "the first files", RECOVERY_SECONDS)
        wait_until(lambda: server.sql(_READING), "a file to be read", RECOVERY_SECONDS)
        with outage:
            wait_until(lambda: writer.replies[-1].status not in (200, 201), "a refusal", 5 * RECOVERY_SECONDS)
            time.sleep(OUTAGE_SECONDS)
            before = len(writer.acknowledged)
        findings.values["seconds_to_recover"] = wait_until(
            lambda: len(writer.acknowledged) > before, "a capture after the outage", RECOVERY_SECONDS
        )
    refusals = []
    for name, client in {"capture": writer, "recall": reader, **{each.name: each for each in others}}.items():
        refusals += (own := [each for each in client.replies if not 200 <= each.status < 300])
        findings.values[f"{name}_refusals"] = len(own)
    statuses = {each.status for each in refusals} - {503}
    findings.expect(not statuses, f"Refusals had other statuses than 503 (0 is no reply): {statuses}.")
    findings.at_most("slowest_refusal_seconds", max(each.seconds for each in refusals), QUICK_SECONDS)
    audit(findings, server, [writer, *others])
    return findings


@contextmanager
def _postgres_stopped(cluster: Path) -> Iterator[None]:
    postmaster = find_postmaster(cluster)
    if postmaster is None:
        raise RuntimeError("Postgres had already stopped.")
    # Without this file it cannot start, however often the server tries.
    aside = (cluster / "postgresql.conf").rename(cluster / "postgresql.aside")
    try:
        os.kill(postmaster.pid, signal.SIGQUIT)
        yield
    finally:
        aside.rename(cluster / "postgresql.conf")


@contextmanager
def _small_disk() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="evals-disk-") as folder:
        subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={SMALL_DISK}", "tmpfs", folder], check=True)
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def _filled(disk: Path) -> Iterator[None]:
    ballast = disk / "ballast"
    with ballast.open("wb", buffering=0) as file:
        try:
            while file.write(bytes(2**16)):
                pass
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
    try:
        yield
    finally:
        ballast.unlink()
