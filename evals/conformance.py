"""Run the official MCP conformance suite against a temporary server. See scripts/conformance.sh."""

import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx2

from evals.server import serve

SCENARIOS = {
    "2025-11-25": ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"],
    "2026-07-28": [
        "server-stateless",
        "tools-list",
        "dns-rebinding-protection",
        "http-header-validation",
        "caching",
    ],
}
# These two checks call the suite's fixture tool `test_missing_capability`.
NEEDING_A_FIXTURE = """\
server:
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  - server-stateless:sep-2575-missing-capability-http-400
"""


@contextmanager
def signed_in(upstream: str, api_key: str) -> Iterator[str]:
    """A relay that adds the key, since the suite cannot send a header of ours."""

    class Relay(BaseHTTPRequestHandler):
        def relay(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            headers = [(name, value.strip().encode("latin-1")) for name, value in self.headers.items()]
            headers.append(("Authorization", f"Bearer {api_key}".encode()))
            reply = client.request(self.command, upstream + self.path, content=body, headers=headers)
            self.send_response_only(reply.status_code)
            for name, value in reply.headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.content)

        do_GET = do_POST = do_DELETE = relay

    with (
        httpx2.Client(trust_env=False, timeout=60) as client,
        ThreadingHTTPServer(("127.0.0.1", 0), Relay) as relay,
    ):
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        yield f"http://localhost:{relay.server_port}"
        relay.shutdown()


def main(suite: str) -> int:
    failed = passed = 0
    with (
        serve() as server,
        signed_in(server.url, server.user("suite").api_key) as url,
        tempfile.TemporaryDirectory() as scratch,
    ):
        Path(scratch, "excused.yml").write_text(NEEDING_A_FIXTURE)
        for path in ("/api/mcp", "/mcp?repo=demo"):
            for revision, scenarios in SCENARIOS.items():
                for scenario in scenarios:
                    command = [suite, "server", "--url", url + path, "--scenario", scenario]
                    command += ["--spec-version", revision, "--expected-failures", "excused.yml"]
                    done = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
                    print(
                        path,
                        revision,
                        scenario,
                        "ok" if done.returncode == 0 else f"FAILED\n{done.stdout}{done.stderr}",
                    )
                    failed, passed = failed + (done.returncode != 0), passed + (done.returncode == 0)
    print(f"{passed} passed, {failed} failed")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
