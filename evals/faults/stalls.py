"""One account sends the worst that it may, one kind after another, while a neighbour is timed."""

import json
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count, cycle, islice

import httpx2

from evals.faults.findings import Findings
from evals.faults.traffic import notes
from evals.measure import Timings, percentile
from evals.server import serve
from evals.user import User

TEXT, QUERY, MIB = 100_000, 4_000, 2**20
SENDERS = 3
# The neighbour's p99 may be so many times its idle p99, or this, whichever is more.
SLOWER, LEAST_BOUND_MS = 3, 100
PAUSE_SECONDS, PREVIEW_SECONDS = 0.005, 8
REFUSALS = {413, 422}

Send = Callable[[], httpx2.Response]


def stalls(seconds: int) -> Findings:
    """While one account sends each worst input for `seconds`, another stays quick and gets no error."""
    findings = Findings()
    sys.setswitchinterval(0.0005)  # Or the neighbour would be timed waiting for the senders' threads.
    with serve() as server:
        server.wait_for_models()
        sender, neighbour = server.user("sender"), server.user("neighbour")
        neighbour.capture_many([{"text": text} for text in islice(notes("first"), 30)])
        neighbour.drain()
        requests = _everyday(neighbour)
        replies: Counter[int] = Counter()
        _p99(requests, replies, partial(_before, time.monotonic() + 1))  # The first requests fill caches.
        idle = _p99(requests, replies, partial(_before, time.monotonic() + 2 * seconds))
        findings.values["idle_p99_ms"] = idle
        for name, send, taken in _worst_inputs(sender):
            p99, statuses = _beside(send, seconds, requests, replies)
            findings.at_most(f"{name}_p99_ms", p99, max(SLOWER * idle, LEAST_BOUND_MS))
            meant = all(status < 300 if taken else status in REFUSALS for status in statuses)
            findings.expect(meant, f"The sender of {name} got {sorted(statuses)}.")
    failed = sum(times for status, times in replies.items() if status >= 500)
    findings.values["neighbour_requests"] = replies.total()
    findings.at_most("neighbour_5xx", failed, 0)
    findings.expect(not any(400 <= status < 500 for status in replies), f"The neighbour got {replies}.")
    return findings


def _beside(
    send: Send, seconds: int, requests: Iterator[Send], replies: Counter[int]
) -> tuple[float, set[int]]:
    """The neighbour's p99 until the last sender has its answer, and the statuses that the senders got."""
    deadline = time.monotonic() + seconds

    def keep_sending() -> set[int]:
        statuses = {send().status_code}
        while _before(deadline):
            statuses.add(send().status_code)
        return statuses

    with ThreadPoolExecutor(SENDERS) as threads:
        senders = [threads.submit(keep_sending) for _ in range(SENDERS)]
        p99 = _p99(requests, replies, lambda: not all(each.done() for each in senders))
    return p99, {status for each in senders for status in each.result()}


def _p99(requests: Iterator[Send], replies: Counter[int], going_on: Callable[[], bool]) -> float:
    timings = Timings()
    while not timings.ms or going_on():
        with timings.timing():
            replies[next(requests)().status_code] += 1
        time.sleep(PAUSE_SECONDS)
    return percentile(timings.ms, 0.99)


def _before(deadline: float) -> bool:
    return time.monotonic() < deadline


def _everyday(user: User) -> Iterator[Send]:
    for text in notes("own"):
        yield _json(user, "POST", "/api/thoughts", {"text": text})
        yield partial(user.client.get, "/api/thoughts?limit=10")
        yield _json(user, "POST", "/api/recall", {"query": text[:40], "mode": "fast", "reinforce": False})


def _json(user: User, method: str, path: str, body: object) -> Send:
    """The body is written once, so that sending it costs this process little."""
    content = json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode()
    return partial(
        user.client.request, method, path, content=content, headers={"Content-Type": "application/json"}
    )


def _repeated(unit: str, length: int) -> str:
    return (unit * (length // len(unit) + 1))[:length]


def _worst_inputs(user: User) -> Iterator[tuple[str, Send, bool]]:
    """Each input's name, how to send it, and whether it is taken. Those that leave a backlog come last."""
    post = partial(_json, user, "POST")
    prose = " ".join(islice(notes("long"), TEXT // 20))[:TEXT]
    distinct = " ".join(f"w{number:x}z" for number in islice(count(), TEXT // 5))[:TEXT]
    marks, gated = "a" + _repeated("\u0301\u0316", TEXT - 2), _repeated("password ", TEXT)

    yield "unknown_fields", post("/api/thoughts", {f"f{n}": 0 for n in range(10**6)}), False
    yield "chat_message", post("/api/chat", {"message": _repeated("password=", 15 * MIB)}), False
    pack = '{"id":"p","entries":[' + "[]," * (5 * MIB) + "[]]}"
    yield "pack_of_lists", post("/api/repos/packs?repo=r", {"content": pack}), False
    yield "query_of_dates", post("/api/recall", {"query": _repeated("31 February{}", QUERY)}), True
    yield "query_that_expands", post("/api/recall", {"query": _repeated("\ufdfa", QUERY)}), True
    readme = {"content": _repeated(f"# Part\n{prose[:2_000]}\n", MIB), "dry_run": True}
    yield "intake", post("/api/repos/intake?repo=r", readme), True

    yield "combining_marks", post("/api/thoughts", {"text": marks}), True
    path = f"/api/thoughts/{user.capture('To be edited')}"
    edits = cycle([_json(user, "PATCH", path, {"text": text}) for text in (gated, distinct, "\ufdfa" * TEXT)])
    yield "edits", lambda: next(edits)(), True
    memory = {"text": _repeated("ok 1 ", TEXT - 7) + " ferry.", "space": "repo:r", "author": "agent"}
    yield "agents_memory", post("/api/thoughts", memory), False  # The gate finds it to be noise.
    yield "batches", post("/api/thoughts/batch", {"thoughts": [{"text": prose}] * 30}), True
    yield "long_list", partial(user.client.get, "/api/thoughts?limit=100"), True
    absent = "boiler zq1 zq2 zq3 zq4 zq5 zq6 zq7"
    yield "long_results", post("/api/recall", {"query": absent, "limit": 100}), True
    yield "export", partial(user.client.get, "/api/export"), True
    upload = {"file": ("long.md", _repeated(f"{prose[:500]}\n\n", 15 * MIB).encode())}

    def preview() -> httpx2.Response:
        reply = user.client.post("/api/imports?dry_run=true", files=upload)
        time.sleep(PREVIEW_SECONDS)  # The reply comes before the work.
        return reply

    yield "preview", preview, True
