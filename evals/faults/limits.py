"""Every limit, tried at its value and just over, with a cap on time and memory."""

import io
import json
import re
import time
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from uuid import uuid4

import httpx2

from evals.faults.findings import Findings
from evals.faults.traffic import notes
from evals.measure import memory_mb, wait_until
from evals.server import OwnServer, serve
from evals.user import User

MIB = 2**20
# An import's limits are lowered, since trying the real ones would write 10 GiB.
UPLOAD_BYTES, UNPACKED_BYTES, FILES = 128 * MIB, 256 * MIB, 2_000
RATE, SIGN_INS = 6_000, 10
SETTINGS = {
    "THOUGHTKEEP_MAX_IMPORT_BYTES": str(UPLOAD_BYTES),
    "THOUGHTKEEP_MAX_IMPORT_UNPACKED_BYTES": str(UNPACKED_BYTES),
    "THOUGHTKEEP_MAX_IMPORT_FILES": str(FILES),
}
NOTE_BYTES = 64
REFUSALS = (413, 422, 429)
REFUSAL_SECONDS, ACCEPTANCE_SECONDS, GROWTH_MB = 5, 60, 250


@dataclass(frozen=True)
class Limit:
    """`attempt` sends something of a given size, and gives the refusal's text, or None if it was taken."""

    name: str
    value: int
    attempt: Callable[[int], str | None]


def limits() -> Findings:
    """At the limit it is taken. Over it, a quick refusal names the limit."""
    findings = Findings()
    with serve(env=SETTINGS) as server:
        server.wait_for_models()
        for limit in _limits(server.user("limits")):
            _try(findings, server, limit)
        findings.at_most("failed_jobs", server.user("limits").status()["failed"], 0)
        _sign_ins(findings, server)
    with serve(env={"THOUGHTKEEP_RATE_LIMIT": str(RATE)}) as server:
        _rate(findings, server.user("rate"))
    return findings


def _limits(user: User) -> Iterator[Limit]:
    def post(path: str, **body: object) -> str | None:
        return _refusal(user.client.post(path, json=body))

    def raw(body: str) -> httpx2.Response:
        return user.client.post(
            "/api/thoughts/batch", content=body, headers={"Content-Type": "application/json"}
        )

    def nested(depth: int) -> str | None:
        # A batch refuses the odd item in its own place, so only the depth can refuse the whole.
        return _refusal(raw('{"thoughts":' + "[" * (depth - 1) + "]" * (depth - 1) + "}"))

    yield Limit("text", 100_000, lambda size: post("/api/thoughts", text=_prose(size)))
    yield Limit("note", 100_000, lambda size: post("/api/notes", title="Long", text=_prose(size)))
    yield Limit(
        "tags", 50, lambda size: post("/api/thoughts", text="Tagged", tags=[f"t{n}" for n in range(size)])
    )
    yield Limit(
        "batch",
        500,
        lambda size: post("/api/thoughts/batch", thoughts=[{"text": t} for t in islice(notes("b"), size)]),
    )
    yield Limit("query", 4_000, lambda size: post("/api/recall", query=_prose(size)))
    yield Limit("results", 100, lambda size: post("/api/recall", query="boiler", limit=size))
    yield Limit("body", 16 * MIB, lambda size: _refusal(raw(json.dumps({"thoughts": []}).ljust(size))))
    yield Limit("depth", 64, nested)
    yield Limit("upload", UPLOAD_BYTES, lambda size: _import(user, _stored_zip(size)))
    yield Limit("unpacked", UNPACKED_BYTES, lambda size: _import(user, _packed_zip(size)))
    yield Limit("files", FILES, lambda size: _import(user, _zip({f"{n}.png": b"" for n in range(size - 1)})))


def _try(findings: Findings, server: OwnServer, limit: Limit) -> None:
    pid = server.process.pid
    Path(f"/proc/{pid}/clear_refs").write_text("5")  # Forgets the peak so far.
    before, start = memory_mb(pid), time.monotonic()
    refusal = limit.attempt(limit.value)
    findings.at_most(f"{limit.name}_taken_seconds", time.monotonic() - start, ACCEPTANCE_SECONDS)
    findings.expect(refusal is None, f"{limit.name} was refused at its limit: {refusal}")
    start = time.monotonic()
    refusal = limit.attempt(limit.value + 1)
    findings.at_most(f"{limit.name}_refused_seconds", time.monotonic() - start, REFUSAL_SECONDS)
    named = refusal and str(limit.value) in refusal.replace(",", "")
    findings.expect(named, f"{limit.name} over its limit got no refusal that names the limit: {refusal}")
    server.user("limits").drain()
    findings.at_most(f"{limit.name}_growth_mb", memory_mb(pid, peak=True) - before, GROWTH_MB)


def _refusal(reply: httpx2.Response) -> str | None:
    if reply.status_code in REFUSALS:
        return str(reply.json()["detail"])
    reply.raise_for_status()
    return None


def _prose(length: int) -> str:
    return " ".join(islice(notes("p"), length // 20))[: length - 1] + "."


def _import(user: User, upload: bytes) -> str | None:
    reply = user.client.post("/api/imports", files={"file": ("upload.zip", upload)})
    if refusal := _refusal(reply):
        return refusal
    path = f"/api/imports/{reply.json()['id']}"
    wait_until(
        lambda: user.call("GET", path)["state"] != "running", "the import", 10 * ACCEPTANCE_SECONDS, 0.2
    )
    report = user.call("GET", path)
    return None if report["imported"] else json.dumps(report["errors"])


def _zip(pictures: dict[str, bytes], method: int = zipfile.ZIP_STORED) -> bytes:
    """One new note, and pictures, which an import leaves out."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method, compresslevel=1) as archive:
        archive.writestr("note.txt", f"Parcel {uuid4()} came today.".ljust(NOTE_BYTES))
        for name, content in pictures.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def _stored_zip(size: int) -> bytes:
    return _zip({"a.png": bytes(size - len(_zip({"a.png": b""})))})


def _packed_zip(unpacked: int) -> bytes:
    # At the lowest level zeros pack about 230 to 1, which is not yet taken for a bomb.
    return _zip({"a.png": bytes(unpacked - NOTE_BYTES)}, zipfile.ZIP_DEFLATED)


def _sign_ins(findings: Findings, server: OwnServer) -> None:
    with httpx2.Client(base_url=server.url, headers={"Origin": server.url}, trust_env=False) as browser:
        hidden = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', browser.get("/login").text)
        form = dict(hidden) | {"email": "limits@evals.example", "password": "not the password"}
        statuses = [browser.post("/login", data=form).status_code for _ in range(SIGN_INS + 1)]
    findings.expect(statuses.count(429) == 1 and statuses[-1] == 429, f"Wrong sign-ins gave {statuses}.")


def _rate(findings: Findings, user: User) -> None:
    start = time.monotonic()
    statuses = [user.client.get("/api/account").status_code for _ in range(RATE + 1)]
    findings.at_most("rate_trial_seconds", time.monotonic() - start, 60)
    findings.values["rate_requests_taken"] = statuses.count(200)
    findings.expect(
        statuses == [200] * RATE + [429], f"Of {RATE + 1} requests, not just the last was refused."
    )
