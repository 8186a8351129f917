"""Clients that keep writing while things break, and the audit of what they were promised."""

import json
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count, cycle
from threading import Event
from typing import Any, NamedTuple

import httpx2

from evals.datasets.catalogue import read_catalogue
from evals.faults.findings import Findings
from evals.measure import wait_until
from evals.server import OwnServer
from evals.user import User

NO_REPLY = 0
QUEUE_SECONDS = 1800
BATCH = 5


class Reply(NamedTuple):
    """One request's fate. `status` is `NO_REPLY` if the connection failed."""

    status: int
    seconds: float


def notes(mark: str) -> Iterator[str]:
    """The catalogue's notes without end, each made unique."""
    texts = cycle(turn.text for store in read_catalogue() for turn in store.turns)
    return (f"{text} ({mark} {number})" for number, text in zip(count(), texts))


def memories_file(texts: Sequence[str]) -> dict[str, tuple[str, bytes]]:
    """The `files=` of an import, in mem0's format."""
    return {"file": ("memories.json", json.dumps([{"memory": text} for text in texts]).encode())}


class Writer:
    """One account's client. It sends the same write again until that is acknowledged."""

    def __init__(self, user: User) -> None:
        self.user = user
        self.replies: list[Reply] = []
        self.acknowledged: set[str] = set()
        self._notes = notes("note")
        self._unanswered: list[str] = []

    def capture(self) -> None:
        """One thought."""
        (text,) = self._next(1)
        if self.post("/api/thoughts", json={"text": text, "client_id": text}):
            self._acknowledge()

    def capture_batch(self) -> None:
        """A few thoughts at once."""
        drafts = [{"text": text, "client_id": text} for text in self._next(BATCH)]
        if self.post("/api/thoughts/batch", json={"thoughts": drafts}):
            self._acknowledge()

    def post(self, path: str, **content: Any) -> Any:
        """The reply if it is a success, else None."""
        start = time.perf_counter()
        try:
            reply = self.user.client.post(path, **content)
        except httpx2.TransportError:
            reply = None
        self.replies.append(Reply(reply.status_code if reply else NO_REPLY, time.perf_counter() - start))
        return reply.json() if reply and reply.is_success else None

    def thoughts(self) -> Iterator[dict[str, Any]]:
        """Those of the account, leaving out what sleep wrote."""
        page: dict[str, Any] = {"next_cursor": ""}
        while page["next_cursor"] is not None:
            page = self.user.call("GET", "/api/thoughts", limit=100, cursor=page["next_cursor"])
            yield from (each for each in page["items"] if each["origin"] != "sleep")

    def stored(self) -> Counter[str]:
        """How often each text is in the account."""
        return Counter(each["text"] for each in self.thoughts())

    def check(self) -> Counter[str]:
        """What is wrong with the account, by kind."""
        stored = self.stored()
        return Counter(
            lost=len(self.acknowledged - stored.keys()),
            doubled=stored.total() - len(stored),
            not_enriched=self.user.status()["pending"],
            replies_500=sum(each.status == 500 for each in self.replies),
        )

    def _next(self, amount: int) -> list[str]:
        self._unanswered = self._unanswered or [next(self._notes) for _ in range(amount)]
        return self._unanswered

    def _acknowledge(self) -> None:
        self.acknowledged.update(self._unanswered)
        self._unanswered = []


@contextmanager
def repeating(*actions: tuple[Callable[[], object], float]) -> Iterator[None]:
    """Repeat each action in a thread of its own, with so many seconds between, until the block ends."""
    stop = Event()

    def repeat(action: Callable[[], object], pause: float) -> None:
        while not stop.wait(pause):
            action()

    with ThreadPoolExecutor(len(actions)) as threads:
        running = [threads.submit(repeat, *each) for each in actions]
        try:
            yield
        finally:
            stop.set()
    for each in running:
        each.result()


def audit(findings: Findings, server: OwnServer, writers: Sequence[Writer]) -> None:
    """Once the queue is empty: nothing acknowledged is lost, nothing is doubled, and no reply was a 500."""
    drain(server)
    findings.values["acknowledged"] = sum(len(writer.acknowledged) for writer in writers)
    findings.expect(findings.values["acknowledged"], "No write was acknowledged, so the trial shows nothing.")
    wrong = Counter(failed_jobs=server.sql("SELECT count(dead_at) FROM job")[0][0], orphans=_orphans(server))
    for writer in writers:
        wrong.update(writer.check())
    for kind, amount in wrong.items():
        findings.at_most(kind, amount, 0)


def drain(server: OwnServer) -> None:
    """Wait until no job is left but those that were set aside."""

    def is_empty() -> bool:
        # The refresh of communities would gather changes for two minutes first.
        server.sql("UPDATE job SET run_at = now() WHERE kind = 'sleep' AND run_at > now() + interval '5 s'")
        return not server.sql("SELECT pg_notify('jobs', '') FROM job WHERE dead_at IS NULL LIMIT 1")

    wait_until(is_empty, "an empty queue", QUEUE_SECONDS, every=0.5)


def _orphans(server: OwnServer) -> int:
    """What cut-off uploads have left once they are two days old, and the hourly tidying has run."""
    for table in ("file", "import"):
        server.sql(f"UPDATE {table} SET created_at = created_at - interval '2 days'")
    for (command,) in server.sql("SELECT command FROM cron.job WHERE jobname ~ '(file|import)-tidy'"):
        server.sql(command)
    (left,) = server.sql(
        """
        SELECT (SELECT count(*) FROM file WHERE thought_id IS NULL) + (SELECT count(*) FROM import_chunk)
             + (SELECT count(*) FROM import WHERE state = 'uploading')
        """
    )
    return int(left[0])
