"""`kill -9` the server, the worker, a reader and Postgres, each while it is at work."""

import random
import tempfile
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

import click

from evals.faults.activities import ACTIVITIES, Activity
from evals.faults.aim import PATIENCE_SECONDS, Aim
from evals.faults.findings import Findings
from evals.faults.traffic import audit
from evals.faults.upgrades import upgrades
from evals.faults.victims import Victim, Victims
from evals.measure import wait_until
from evals.server import START_SECONDS
from thoughtkeep.core.jobs.kinds import Job
from thoughtkeep.core.settings import Settings
from thoughtkeep.core.store.embedded import private_postgres

UPGRADE_SHARE = 0.25
_HELD = """
    SELECT kind FROM lane WHERE user_id = $1 AND kind = ANY($2) AND lease_until > now() AND (kind <> 'sleep'
        OR EXISTS (SELECT FROM sleep_run WHERE user_id = $1 AND state = 'running'))
"""
_WAITING = """
    SELECT FROM job WHERE user_id = $1 AND kind = ANY($2) AND dead_at IS NULL AND subject IS NOT NULL LIMIT 1
"""
# A job that five kills interrupt is set aside, as one that kills its worker. A round adds three at most.
_WORN = "SELECT FROM job WHERE dead_at IS NULL AND attempts > 1 LIMIT 1"


def kills(times: int, seed: int) -> Findings:
    """Kill the server, the worker, a reader and Postgres in the middle of their work, and lose nothing."""
    findings, aim = Findings(), Aim(seed)
    with tempfile.TemporaryDirectory(prefix="evals-") as folder:
        _in_use(findings, aim, Path(folder), round(times * (1 - UPGRADE_SHARE)))
        click.echo(f"Wrong so far: {findings.faults or 'nothing'}", err=True)
        found = upgrades(aim, Path(folder), max(times - aim.kills.total(), 1))
    findings.values["upgrades"] = found.pop("upgrades")
    for kind, amount in found.items():
        findings.at_most(f"{kind}_in_upgrades", amount, 0)
    findings.values["kills"] = aim.kills.total()
    findings.values |= {
        f"{victim}_in_{during}": count for (victim, during), count in sorted(aim.kills.items())
    }
    return findings


def _in_use(findings: Findings, aim: Aim, folder: Path, times: int) -> None:
    with private_postgres(folder / "database", Settings().cache_dir) as postgres:
        env = {"DATABASE_URL": postgres.url, "DATABASE_ADMIN_URL": postgres.admin_url}
        victims = Victims(folder / "server", folder / "database", env)
        try:
            victims.start()
            activities = [
                kind(victims.user(kind.name), random.Random(aim.chance.random()), folder / kind.name)
                for kind in ACTIVITIES
            ]
            victims.start_worker()
            with ThreadPoolExecutor(1) as client:
                for number, activity in enumerate(cycle(activities)):
                    if number >= len(activities) and aim.kills.total() >= times:
                        break
                    # Each has its turn, however few the kills.
                    share = times * min(number + 1, len(activities)) / len(activities)
                    wait_until(lambda: not victims.sql(_WORN), "jobs to be retried", PATIENCE_SECONDS)
                    _round(aim, victims, activity, client, share)
            audit(findings, victims, activities)
        finally:
            victims.stop()


def _round(aim: Aim, victims: Victims, activity: Activity, client: ThreadPoolExecutor, goal: float) -> None:
    """One piece of work, with a strike at its request and two at its jobs."""
    job_of = (activity.user.id, activity.jobs)

    def at_work() -> set[Victim]:
        held = {kind for (kind,) in victims.sql(_HELD, *job_of)}
        busy: set[Victim] = {"worker", "postgres"} if held else set()
        if Job.READ_FILE in held and victims.busy_readers():
            busy.add("reader")
        # A request for a night only waits until its job runs.
        if activity.requesting and (held or Job.SLEEP not in activity.jobs):
            busy |= {"server", "postgres"}
        return busy

    def is_over() -> bool:
        return work.done() and not victims.sql(_WAITING, *job_of)

    of_jobs: list[Victim] = [
        "worker",
        "postgres",
        *(["reader"] * 2 if Job.READ_FILE in activity.jobs else []),
    ]
    firsts: list[Victim] = [aim.chance.choice(("server", "postgres")), *aim.chance.choices(of_jobs, k=2)]
    work: Future[None] = client.submit(activity.work)
    try:
        for first in firsts:
            if aim.kills.total() < goal and (
                dead := aim.strike(victims, activity.name, first, at_work, is_over)
            ):
                activity.calm.clear()
                _recover(victims, dead)
                activity.calm.set()
    finally:
        activity.calm.set()
    work.result()
    wait_until(is_over, f"the {activity.name} to end", PATIENCE_SECONDS)


def _recover(victims: Victims, dead: set[Victim]) -> None:
    wait_until(victims.answers, "Postgres", START_SECONDS, 0.2)
    for survivor in {"server", "worker"} - dead:
        if not victims.runs(survivor):
            raise RuntimeError(f"The {survivor} ended by itself:\n{victims.output.read_text()[-3000:]}")
    victims.start()
    if "worker" in dead:
        victims.start_worker()
