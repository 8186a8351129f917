"""Many tenants and clients on a small pool, and one tenant's import beside another's captures."""

import asyncio
import random
import re
import time
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from statistics import median
from typing import Any

import httpx2

from evals.faults.findings import Findings
from evals.faults.traffic import memories_file, notes
from evals.inside import run_inside
from evals.measure import Timings, memory_mb, percentile, wait_until
from evals.server import OwnServer, serve
from thoughtkeep.accounts.accounts import NewAccount, create_account
from thoughtkeep.accounts.keys import KeyRequest, create_key
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.tenant import Scope

TENANTS, CLIENTS, POOL = 200, 64, 10
MIX = {"capture": 30, "fast": 20, "full": 3, "list": 15, "get": 12, "edit": 8, "trash": 4, "foreign": 8}
# From the second fifth of the run to the last, once pools and caches have filled.
MEMORY_GROWTH = 1.1
SEARCHABLE_MS = 2_000


@dataclass
class Member:
    """A tenant, whose every text carries its number."""

    number: int
    api_key: str
    thoughts: list[str] = field(default_factory=list)


class Crowd:
    """Clients that each send the next request as soon as the last is answered."""

    def __init__(self, url: str, members: list[Member]) -> None:
        self.statuses: Counter[int] = Counter()
        self.timings = Timings()
        self.foreign_rows = 0
        self._url, self._members = url, members
        self._notes, self._chance = notes("note"), random.Random(0)

    async def client(self, deadline: float) -> None:
        """Act for one tenant after another."""
        async with httpx2.AsyncClient(base_url=self._url, timeout=120, trust_env=False, verify=False) as http:
            while time.monotonic() < deadline:
                await self._act(http, *self._chance.sample(self._members, 2))

    async def _act(self, http: httpx2.AsyncClient, member: Member, other: Member) -> None:
        (action,) = self._chance.choices(list(MIX), list(MIX.values()))
        if not (member.thoughts and other.thoughts):
            action = "capture"
        method, path, body = self._request(action, member, other)
        with self.timings.timing():
            reply = await http.request(
                method, path, json=body, headers={"Authorization": f"Bearer {member.api_key}"}
            )
        self.statuses[reply.status_code] += 1
        self.foreign_rows += len(set(re.findall(r"member(\d+)", reply.text)) - {str(member.number)})
        if action == "capture" and reply.is_success:
            member.thoughts.append(reply.json()["id"])

    def _request(self, action: str, member: Member, other: Member) -> tuple[str, str, dict[str, Any] | None]:
        note = next(self._notes)
        written = {"text": f"{note} member{member.number}"}
        if action == "capture":
            return "POST", "/api/thoughts", written
        if action in ("fast", "full"):
            return "POST", "/api/recall", {"query": " ".join(note.split()[:5]), "mode": action}
        if action == "list":
            return "GET", "/api/thoughts", None
        path = f"/api/thoughts/{self._chance.choice((other if action == 'foreign' else member).thoughts)}"
        return (
            {"edit": "PATCH", "trash": "DELETE"}.get(action, "GET"),
            path,
            written if action == "edit" else None,
        )


def crowd(seconds: int) -> Findings:
    """No 5xx, no deadlock, no foreign row and flat memory."""
    findings = Findings()
    with serve(env={"THOUGHTKEEP_POOL_SIZE": str(POOL)}) as server:
        server.wait_for_models()
        clients = Crowd(server.url, run_inside(server.data_dir, _make_members))
        memory = asyncio.run(_watch(server, clients, seconds))
        deadlocks = server.sql("SELECT sum(deadlocks) FROM pg_stat_database")[0][0]
        failed = server.sql("SELECT count(error) FROM job")[0][0]
    findings.values |= {"requests_per_second": clients.statuses.total() / seconds}
    findings.values |= {f"replies_{status}": count for status, count in sorted(clients.statuses.items())}
    findings.values |= clients.timings.figures("reply")
    findings.at_most(
        "replies_5xx", sum(count for status, count in clients.statuses.items() if status >= 500), 0
    )
    findings.at_most("foreign_rows", clients.foreign_rows, 0)
    findings.at_most("deadlocks", int(deadlocks), 0)
    findings.at_most("failing_jobs", failed, 0)
    fifth = len(memory) // 5
    findings.values["early_memory_mb"] = early = median(memory[fifth : 2 * fifth])
    findings.at_most("late_memory_mb", median(memory[-fifth:]), early * MEMORY_GROWTH)
    return findings


def neighbour(imported: int, seconds: int) -> Findings:
    """From capture to searchable by meaning, for one tenant: alone, and during another's import."""
    findings = Findings()
    with serve() as server:
        server.wait_for_models()
        importer, user = server.user("importer"), server.user("neighbour")
        texts = notes("own")

        def searchable_times(for_seconds: float) -> Timings:
            timings, deadline = Timings(), time.monotonic() + for_seconds
            while time.monotonic() < deadline:
                with timings.timing():
                    read = partial(user.call, "GET", f"/api/thoughts/{user.capture(next(texts))}")
                    wait_until(lambda read=read: read()["enrichment"] != "pending", "the embedding", 300)
                time.sleep(0.5)
            return timings

        findings.values |= searchable_times(seconds / 6).figures("alone")
        upload = memories_file(list(islice(notes("imported"), imported)))
        importer.client.post("/api/imports", files=upload).raise_for_status()
        beside = searchable_times(seconds)
        status = importer.status()
    findings.values |= beside.figures("beside_import") | {"imported_by_the_end": status["thoughts"]}
    findings.values["import_backlog_at_the_end"] = status["pending_embedding"]
    findings.expect(status["pending"], "The import was over before the trial was.")
    findings.at_most("beside_import_p95_ms", percentile(beside.ms, 0.95), SEARCHABLE_MS)
    return findings


async def _make_members(runtime: Runtime) -> list[Member]:
    members = []
    for number in range(TENANTS):
        tenant = await create_account(runtime, NewAccount(email=f"{number}@evals.example"))
        key = await create_key(tenant, KeyRequest(name="crowd", scopes=list(Scope)))
        members.append(Member(number, key.api_key))
    return members


async def _watch(server: OwnServer, clients: Crowd, seconds: int) -> list[float]:
    """Run the clients, and give the server's memory each second."""
    deadline, memory = time.monotonic() + seconds, []
    async with asyncio.TaskGroup() as tasks:
        for _ in range(CLIENTS):
            tasks.create_task(clients.client(deadline))
        while time.monotonic() < deadline:
            memory.append(memory_mb(server.process.pid))
            await asyncio.sleep(1)
    return memory
