"""Kills while a data folder of the first release is migrated, and while its thoughts are read again."""

import asyncio
import json
import subprocess
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

import asyncpg

from evals.faults.aim import Aim
from evals.faults.traffic import drain
from evals.faults.victims import Victim, Victims
from evals.measure import wait_until
from evals.releases import RELEASES, as_much_as, build_data_folder
from evals.server import START_SECONDS
from evals.user import User
from thoughtkeep.core.store.schema import known_revisions

RELEASE = RELEASES[0]
MOST_IN_MIGRATION = 20
# With more, a job could be set aside as one that kills its worker.
MOST_STRIKES_AFTER = 3
THOUGHTS = "/api/thoughts?view=all&limit=100"
WORDS = ("id", "text", "raw_text", "title", "space", "tags", "version", "captured_at", "trashed_at")
_MIGRATING = """
    SELECT FROM pg_locks lock JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'advisory' AND usename = 'thoughtkeep_admin' AND backend_xid IS NOT NULL
"""


def upgrades(aim: Aim, folder: Path, times: int) -> Counter[str]:
    """Upgrade copies of the folder until so many kills are made. Gives what was wrong, and the `upgrades`."""
    store, found = json.loads((RELEASE / "store.json").read_text()), Counter[str]()
    asyncio.run(build_data_folder(RELEASE, folder / "release", store["master_key"]))
    goal = aim.kills.total() + times
    while (left := goal - aim.kills.total()) > 0:
        subprocess.run(["cp", "--archive", folder / "release", copy := folder / "upgraded"], check=True)
        victims = Victims(copy, copy, {})
        user = User(victims.url, "", store["api_key"])
        try:
            _migrate(aim, victims, aim.kills.total() + min(MOST_IN_MIGRATION, (left + 1) // 2))
            replies = store["replies"].items()
            changed = sum(as_much_as(old, user.client.get(path).json()) != old for path, old in replies)
            _catch_up(aim, victims, goal)
            found.update(_check(victims, user, store), upgrades=1, replies_changed=changed)
        finally:
            victims.stop()
        subprocess.run(["rm", "--recursive", copy], check=True)
    return found


def _migrate(aim: Aim, victims: Victims, goal: int) -> None:
    """The server runs its own Postgres here, as it does by default."""

    def at_work() -> set[Victim]:
        return {"server", "postgres"} if _rows(victims, _MIGRATING) else set()

    def is_over() -> bool:
        query = "SELECT FROM alembic_version WHERE version_num = $1"
        return not victims.runs("server") or bool(_rows(victims, query, known_revisions()[-1]))

    while aim.kills.total() < goal:
        victims.launch("server")
        if not aim.strike(victims, "upgrade", aim.chance.choice(("server", "postgres")), at_work, is_over):
            break
        # It lives on only if the migration had just committed.
        wait_until(lambda: not victims.runs("server") or victims.healthy(), "the start", START_SECONDS, 0.2)
    victims.start()


def _catch_up(aim: Aim, victims: Victims, goal: int) -> None:
    def at_work() -> set[Victim]:
        return {"worker", "postgres"} if victims.sql("SELECT FROM lane WHERE lease_until > now()") else set()

    def is_over() -> bool:
        return not victims.sql("SELECT FROM job WHERE dead_at IS NULL AND run_at < now() + interval '5 s'")

    victims.start_worker()
    for _ in range(MOST_STRIKES_AFTER):
        if aim.kills.total() < goal and aim.strike(victims, "rereading", "worker", at_work, is_over):
            wait_until(victims.answers, "Postgres", START_SECONDS, 0.2)
            victims.start_worker()
    drain(victims)


def _check(victims: Victims, user: User, store: dict[str, Any]) -> Counter[str]:
    def words(reply: dict[str, Any]) -> Counter[str]:
        items = (each for each in reply["items"] if each["origin"] != "sleep")
        return Counter(json.dumps([each[name] for name in WORDS]) for each in items)

    victims.start()
    old, new = words(store["replies"][THOUGHTS]), words(user.client.get(THOUGHTS).json())
    found = [user.recall(question, mode="fast")["results"] for question in store["answers"]]
    ((failed, unread),) = victims.sql(
        """
        SELECT (SELECT count(dead_at) FROM job),
               (SELECT count(*) FROM thought t WHERE NOT EXISTS (SELECT FROM gist WHERE thought_id = t.id))
        """
    )
    return Counter(
        lost=(old - new).total(),
        doubled=(new - old).total(),
        failed_jobs=failed,
        not_enriched=user.status()["pending"] + unread,
        answers_lost=sum(
            answer not in [each["id"] for each in results]
            for answer, results in zip(store["answers"].values(), found, strict=True)
        ),
    )


def _rows(victims: Victims, query: str, *arguments: object) -> list[Any]:
    """None while Postgres is not up."""
    with suppress(OSError, asyncpg.PostgresError):
        return victims.sql(query, *arguments)
    return []
