"""schemathesis against the OpenAPI document: no generated request may give a server error."""

import json
import re
import subprocess
from pathlib import Path
from typing import Any

from evals.faults.findings import Findings
from evals.faults.traffic import Writer
from evals.server import serve

# The server must never be led to call a generated address, or to open a generated path.
OUTWARD_PATHS = re.compile(r"llm|provider|push|oauth|backup")
OUTWARD_FIELDS = re.compile(r"url|uri$|endpoint|host|folder|directory|root")
# These would end the account or the key that the trial uses.
SELF_DEFEATING = re.compile(r"delete /api/(account|keys|admin/users)|(post|patch|put) /api/admin/users")


def openapi(examples: int, seed: int) -> Findings:
    """Fuzz the routes with `schemathesis`, which must be on PATH, as an admin who has some thoughts."""
    findings = Findings()
    with serve() as server:
        server.wait_for_models()
        writer = Writer(server.admin())
        for _ in range(10):
            writer.capture_batch()
        writer.user.drain()
        document, left_out = within_reach(writer.user.call("GET", "/api/schema"))
        print("Left out:", *left_out, sep="\n  ", flush=True)
        (file := server.data_dir / "openapi.json").write_text(json.dumps(document))
        options = {
            "url": server.url,
            "header": f"Authorization: Bearer {writer.user.api_key}",
            "checks": "not_a_server_error,response_schema_conformance",
            "phases": "coverage,fuzzing",
            "max-examples": examples,
            "max-redirects": 0,
            "request-timeout": 60,
            "seed": seed,
        }
        run = ["schemathesis", "run", str(file), *(f"--{name}={value}" for name, value in options.items())]
        code = subprocess.run(run, cwd=server.data_dir).returncode
        findings.expect(code == 0, "schemathesis found what it printed above.")
        findings.expect(writer.user.client.get("/api/account").is_success, "The key stopped working midway.")
        findings.values |= _replies_logged(server.data_dir / "logs")
    findings.values["operations"] = sum(map(len, document["paths"].values()))
    findings.values["operations_left_out"] = len(left_out)
    return findings


def within_reach(document: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The document without the operations that must not be fuzzed, and a list of those."""
    paths: dict[str, dict[str, Any]] = {}
    left_out = []
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            fields = _fields([operation.get("parameters"), operation.get("requestBody")], document, set())
            outward = OUTWARD_PATHS.search(path) or any(map(OUTWARD_FIELDS.search, fields))
            if outward or SELF_DEFEATING.match(f"{method} {path}"):
                left_out.append(f"{method.upper()} {path}")
            else:
                paths.setdefault(path, {})[method] = operation
    return document | {"paths": paths}, left_out


def _fields(node: Any, document: dict[str, Any], seen: set[str]) -> set[str]:
    """The name of every parameter and property that a request can carry."""
    if isinstance(node, list):
        return set().union(*(_fields(each, document, seen) for each in node))
    if not isinstance(node, dict):
        return set()
    own = {node["name"]} if "in" in node else set(node.get("properties", ()))
    inner = list(node.values())
    if (name := node.get("$ref", "").rpartition("/")[2]) and name not in seen:
        seen.add(name)
        inner.append(document["components"]["schemas"][name])
    return own | _fields(inner, document, seen)


def _replies_logged(logs: Path) -> dict[str, float]:
    text = "".join(file.read_text() for file in logs.glob("server.log*"))
    statuses = re.findall(r'"status": ?(\d)\d\d', text)
    return {f"replies_{first}xx": statuses.count(first) for first in "245"}
