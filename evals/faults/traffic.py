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
from evals.server import Server
from evals.user import User

NO_REPLY = 0
QUEUE_SECONDS = 1800
BATCH = 5
IMPORTED = 30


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
        self.imports: list[str] = []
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

    def upload(self) -> None:
        """A file to import."""
        if started := self.post("/api/imports", files=memories_file(self._next(IMPORTED))):
            self.imports.append(started["id"])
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

    def stored(self) -> Counter[str]:
        """How often each text is in the account, leaving out what sleep wrote."""
        found: Counter[str] = Counter()
        page: dict[str, Any] = {"next_cursor": ""}
        while page["next_cursor"] is not None:
            page = self.user.call("GET", "/api/thoughts", limit=100, cursor=page["next_cursor"])
            found.update(each["text"] for each in page["items"] if each["origin"] != "sleep")
        return found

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


def audit(findings: Findings, server: Server, writers: Sequence[Writer]) -> None:
    """Once the queue is empty: nothing acknowledged is lost, nothing is doubled, and no reply was a 500."""
    admin = server.admin()

    def lanes() -> list[dict[str, Any]]:
        return list(admin.call("GET", "/api/admin/queue")["items"])

    wait_until(lambda: not any(lane["waiting"] for lane in lanes()), "an empty queue", QUEUE_SECONDS, every=2)
    stores = [(writer, writer.stored()) for writer in writers]
    findings.values["acknowledged"] = sum(len(writer.acknowledged) for writer in writers)
    findings.expect(findings.values["acknowledged"], "No write was acknowledged, so the trial shows nothing.")
    findings.at_most("lost", sum(len(writer.acknowledged - stored.keys()) for writer, stored in stores), 0)
    findings.at_most("doubled", sum(stored.total() - len(stored) for _, stored in stores), 0)
    findings.at_most("failed_jobs", sum(lane["failed"] for lane in lanes()), 0)
    findings.at_most("not_enriched", sum(writer.user.status()["pending"] for writer in writers), 0)
    states = [each.user.call("GET", f"/api/imports/{id}")["state"] for each in writers for id in each.imports]
    findings.at_most("imports_not_done", len(states) - states.count("done"), 0)
    findings.at_most(
        "replies_500", sum(each.status == 500 for writer in writers for each in writer.replies), 0
    )
