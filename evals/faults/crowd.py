"""Many accounts on several processes, and one tenant's import beside another's captures."""

import asyncio
import random
import re
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import fmean, median
from typing import Any

import httpx2

from evals.faults.findings import Findings
from evals.faults.pooler import pgbouncer
from evals.faults.traffic import memories_file, notes
from evals.files.making import pdf
from evals.inside import run_inside
from evals.measure import Timings, memory_mb, percentile, wait_until
from evals.server import KEY_FILE, START_SECONDS, THOUGHTKEEP, OwnServer, serve
from evals.user import User
from thoughtkeep.accounts.accounts import NewAccount, create_account
from thoughtkeep.accounts.keys import KeyRequest, create_key
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.settings import Settings
from thoughtkeep.core.store.embedded import private_postgres
from thoughtkeep.core.tenant import Scope

# Each of the four processes has a pool of 10, and all of them share `POOLED` connections.
CLIENTS, POOLED = 64, 16
MIX = {
    "capture": 8, "tool_capture": 3, "upload": 1, "edit": 3, "trash": 1,
    "fast": 16, "full": 1, "tool_retrieve": 2, "tool_context": 12, "profile": 12,
    "list": 12, "get": 10, "download": 5, "foreign": 10, "foreign_download": 4,
}  # fmt: skip
# Each of these has to show an account its own words, or finding nobody else's would prove nothing.
READS = ("fast", "full", "tool_retrieve", "tool_context", "profile", "list", "get", "download")
# From the second fifth of the run to the last, once pools and caches have filled.
MEMORY_GROWTH = 1.1
SEARCHABLE_MS = 2_000

Request = tuple[str, str, dict[str, Any]]


@dataclass
class Member:
    """A tenant, whose every text carries its number."""

    number: int
    api_key: str
    thoughts: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)


class Crowd:
    """Clients that each send the next request, to any of the servers, as soon as the last is answered."""

    def __init__(self, urls: Sequence[str], members: list[Member]) -> None:
        self.statuses: Counter[int] = Counter()
        self.timings = Timings()
        self.foreign_rows = self.tool_errors = 0
        self.own_rows: Counter[str] = Counter()
        self._urls, self._members = urls, members
        self._notes, self._chance = notes("note"), random.Random(0)

    async def run(self, turns: Iterator[tuple[str, Member]]) -> None:
        """The clients share these turns between them."""

        async def client() -> None:
            async with httpx2.AsyncClient(timeout=120, trust_env=False, verify=False) as http:
                for action, member in turns:
                    await self._act(http, action, member)

        await asyncio.gather(*(client() for _ in range(CLIENTS)))

    def mixed(self, seconds: int) -> Iterator[tuple[str, Member]]:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            (action,) = self._chance.choices(list(MIX), list(MIX.values()))
            owners = [each for each in self._members if each.files] if action == "download" else self._members
            yield action, self._chance.choice(owners)

    async def _act(self, http: httpx2.AsyncClient, action: str, member: Member) -> None:
        method, path, content = self._request(action, member)
        headers = {
            "Authorization": f"Bearer {member.api_key}",
            "Accept": "application/json, text/event-stream",
        }
        with self.timings.timing():
            reply = await http.request(
                method, self._chance.choice(self._urls) + path, headers=headers, **content
            )
        self.statuses[reply.status_code] += 1
        named = set(re.findall(r"member(\d+)\b", reply.text, re.IGNORECASE))
        self.own_rows[action] += str(member.number) in named
        self.foreign_rows += len(named - {str(member.number)}) or ("foreign" in action and reply.is_success)
        if reply.is_success and action in ("introduce", "capture", "upload"):
            (member.files if action == "upload" else member.thoughts).append(reply.json()["id"])
        if reply.is_success and action.startswith("tool"):
            self.tool_errors += reply.json().get("result", {"isError": True}).get("isError", False)

    def _request(self, action: str, member: Member) -> Request:
        note = next(self._notes)
        text, query = f"member{member.number}: {note}", " ".join(note.split()[:5])
        match action:
            case "introduce":
                return (
                    "POST",
                    "/api/thoughts",
                    {"json": {"text": f"I work as a nurse at member{member.number}."}},
                )
            case "capture":
                return "POST", "/api/thoughts", {"json": {"text": text}}
            case "upload":
                # Its text is encoded, so a comment lets a download show whose it is.
                marked = pdf([text]) + f"%member{member.number}\n".encode()
                return "POST", "/api/files", {"files": {"file": ("note.pdf", marked)}}
            case "fast" | "full":
                return "POST", "/api/recall", {"json": {"query": query, "mode": action}}
            case "tool_capture":
                return _tool("capture_thought", raw=text)
            case "tool_retrieve":
                return _tool("retrieve_thoughts", query="Where do I work?")
            case "tool_context":
                return _tool("get_context")
            case "profile" | "list":
                return "GET", "/api/profile" if action == "profile" else "/api/thoughts", {}
        held = "files" if "download" in action else "thoughts"
        others = (each for each in self._members if each is not member and getattr(each, held))
        owner = self._chance.choice(list(others)) if "foreign" in action else member
        path = f"/api/thoughts/{self._chance.choice(getattr(owner, held))}{'/file' * (held == 'files')}"
        method = {"edit": "PATCH", "trash": "DELETE"}.get(action, "GET")
        return method, path, {"json": {"text": text}} if action == "edit" else {}


def _tool(name: str, **arguments: str) -> Request:
    call = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": name, "arguments": arguments},
    }
    return "POST", "/api/mcp", {"json": call}


def crowd(accounts: int, seconds: int) -> Findings:
    """Two web processes and two workers behind PgBouncer: no 5xx, deadlock or foreign row; flat memory."""
    findings = Findings()
    with _fleet() as (folder, webs):
        members = run_inside(folder, partial(_make_members, accounts))
        clients = Crowd([each.url for each in webs], members)
        firsts = [("introduce", each) for each in members] + [("upload", each) for each in members[:2]]
        start = time.monotonic()
        asyncio.run(clients.run(iter(firsts)))
        webs[0].drain()
        findings.values["first_thoughts_enriched_s"] = time.monotonic() - start
        clients.timings = Timings()
        memory = asyncio.run(_watch(webs, clients, seconds))
        findings.values["queue_drained_after_s"] = webs[0].drain()
        deadlocks = webs[0].sql("SELECT sum(deadlocks) FROM pg_stat_database")[0][0]
        failed = webs[0].sql("SELECT count(error) FROM job")[0][0]
    findings.values |= {"requests_per_second": len(clients.timings.ms) / seconds}
    findings.values |= {f"replies_{status}": count for status, count in sorted(clients.statuses.items())}
    findings.values |= clients.timings.figures("reply")
    findings.at_most(
        "replies_5xx", sum(count for status, count in clients.statuses.items() if status >= 500), 0
    )
    findings.at_most("foreign_rows", clients.foreign_rows, 0)
    findings.at_most("tool_errors", clients.tool_errors, 0)
    findings.at_most("deadlocks", int(deadlocks), 0)
    findings.at_most("failing_jobs", failed, 0)
    for action in READS:
        findings.expect(clients.own_rows[action], f"No reply to `{action}` held the account's own words.")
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


@contextmanager
def _fleet() -> Iterator[tuple[Path, list[OwnServer]]]:
    """Gives the cluster's folder and the web processes. Each process has a data folder of its own."""
    with ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="evals-")))
        postgres = stack.enter_context(private_postgres(root, Settings().cache_dir))
        run_inside(root, partial(_make_members, 0))  # The first start makes the master key.
        env = {
            "DATABASE_URL": stack.enter_context(pgbouncer(postgres, POOLED)),
            "DATABASE_ADMIN_URL": postgres.admin_url,
            "TENANT_MASTER_KEY_FILE": str(root / KEY_FILE),
            "THOUGHTKEEP_PREPARED_STATEMENTS": "false",
        }
        webs = [stack.enter_context(serve(root / name, env, ["--no-worker"])) for name in ("one", "two")]
        for web in webs:
            output = stack.enter_context((web.data_dir / "worker.log").open("ab"))
            worker = subprocess.Popen([*THOUGHTKEEP, "worker"], env=web.env, stderr=output)
            stack.enter_context(worker)
            stack.callback(worker.terminate)
        key = webs[0].admin().api_key
        for web in webs:
            admin = User(web.url, "", key)
            wait_until(lambda admin=admin: not admin.status()["degraded"], "the models", START_SECONDS, 0.5)
        yield root, webs


async def _make_members(count: int, runtime: Runtime) -> list[Member]:
    members = []
    for number in range(count):
        tenant = await create_account(runtime, NewAccount(email=f"{number}@evals.example"))
        key = await create_key(tenant, KeyRequest(name="crowd", scopes=list(Scope)))
        members.append(Member(number, key.api_key))
    return members


async def _watch(webs: Sequence[OwnServer], clients: Crowd, seconds: int) -> list[float]:
    """Run the clients, and give the web processes' mean memory each second."""
    running, memory = asyncio.create_task(clients.run(clients.mixed(seconds))), []
    while not running.done():
        memory.append(fmean(memory_mb(each.process.pid) for each in webs))
        await asyncio.wait([running], timeout=1)
    await running
    return memory
