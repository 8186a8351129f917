"""A real `thoughtkeep serve` on loopback, and the accounts that a benchmark makes on it."""

import asyncio
import json
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import asyncpg
import httpx2

from evals.measure import wait_until
from evals.user import DRAIN_SECONDS, User
from thoughtkeep.core.store.embedded import running_postgres

THOUGHTKEEP = (sys.executable, "-m", "thoughtkeep")
# A first start downloads Postgres and the models.
KEY_FILE = "master.key"
START_SECONDS = 900
STOP_SECONDS = 90


class Server:
    """A server at `url`. Its commands run with `env`, which names its data folder or database."""

    def __init__(
        self, url: str, env: Mapping[str, str], keys_file: Path, domain: str = "evals.example"
    ) -> None:
        self.url = url
        self.env = dict(env)
        self._keys_file = keys_file
        self._domain = domain

    def command(self, *arguments: str) -> str:
        """Run a `thoughtkeep` command beside the server, and give what it printed."""
        return subprocess.check_output([*THOUGHTKEEP, *arguments], env=self.env, text=True)

    def user(self, name: str, *flags: str) -> User:
        """The account of that name, made with `thoughtkeep user add` and its flags the first time."""
        keys = json.loads(self._keys_file.read_text()) if self._keys_file.exists() else {}
        if name not in keys:
            keys[name] = json.loads(self.command("user", "add", f"{name}@{self._domain}", "--json", *flags))
            self._keys_file.touch(mode=0o600)
            self._keys_file.write_text(json.dumps(keys))
        return User(self.url, keys[name]["id"], keys[name]["api_key"])

    def admin(self) -> User:
        """An admin account that holds no thoughts."""
        return self.user("admin", "--admin")

    def wait_for_models(self) -> None:
        """Wait until nothing is degraded."""
        admin = self.admin()
        wait_until(lambda: not admin.status()["degraded"], "the models", START_SECONDS, every=0.5)

    def consolidate(self, user: User) -> dict[str, Any]:
        """Run the night's sleep for one account, and give the run."""
        return dict(self.admin().call("POST", "/api/admin/consolidate", {"user_id": user.id, "wait": True}))

    def healthy(self) -> bool:
        """Whether it could take a capture now."""
        try:
            return httpx2.get(f"{self.url}/api/health", trust_env=False).is_success
        except httpx2.TransportError:
            return False


class OwnServer(Server):
    """A server that the benchmark starts, and so may stop, kill and look into."""

    process: subprocess.Popen[bytes]

    def __init__(self, data_dir: Path, env: Mapping[str, str], flags: Sequence[str]) -> None:
        data_dir.mkdir(parents=True, exist_ok=True)
        # An operator's own DATABASE_URL and master key must not draw a benchmark into their real store.
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("DATABASE_", "TENANT_MASTER_"))}
        ours = {
            "THOUGHTKEEP_DATA_DIR": str(data_dir),
            "THOUGHTKEEP_RATE_LIMIT": "0",
            # A benchmark's folder is kept or thrown away whole, and leaves nothing in the user's own.
            "TENANT_MASTER_KEY_FILE": str(data_dir / KEY_FILE),
            "XDG_CONFIG_HOME": str(data_dir / "config"),
        }
        port = free_port()
        super().__init__(
            f"http://127.0.0.1:{port}", {**inherited, **ours, **env}, data_dir / "evals-keys.json"
        )
        self.data_dir = data_dir
        self.output = data_dir / "evals-output.log"
        self._serve = [*THOUGHTKEEP, "serve", "--port", str(port), *flags]

    def start(self) -> None:
        """Start it, again if it has been stopped or killed, and wait until it is healthy."""
        with self.output.open("ab") as output:
            self.process = subprocess.Popen(self._serve, env=self.env, stdout=output, stderr=output)
        wait_until(
            lambda: self.process.poll() is not None or self.healthy(), "the server", START_SECONDS, 0.2
        )
        if self.process.returncode is not None:
            raise RuntimeError(f"The server did not start:\n{self.output.read_text()[-3000:]}")

    def stop(self) -> int:
        """Send SIGTERM, and give the exit code."""
        self.process.terminate()
        try:
            return self.process.wait(STOP_SECONDS)
        finally:
            self.process.kill()

    def sql(self, query: str, *arguments: Any) -> list[Any]:
        """Rows read as the admin role, for what the API does not show: sizes, jobs and locks."""
        embedded = running_postgres(self.data_dir)
        url = embedded.admin_url if embedded else self.env["DATABASE_ADMIN_URL"]

        async def fetch() -> list[Any]:
            connection = await asyncpg.connect(url)
            try:
                return list(await connection.fetch(query, *arguments))
            finally:
                await connection.close()

        return asyncio.run(fetch())

    def drain(self) -> float:
        """Wait until no job is left but those set for later, and give the seconds that it took."""
        due = "SELECT FROM job WHERE dead_at IS NULL AND run_at < now() + '1 minute' LIMIT 1"
        return wait_until(lambda: not self.sql(due), "an empty queue", DRAIN_SECONDS, every=2)


@contextmanager
def serve(
    data_dir: Path | None = None, env: Mapping[str, str] | None = None, flags: Sequence[str] = ()
) -> Iterator[OwnServer]:
    """Run a server with no rate limit: on a temporary folder, or on `data_dir`, which is kept."""
    with ExitStack() as stack:
        folder = data_dir or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="evals-")))
        server = OwnServer(folder, env or {}, flags)
        stack.callback(server.stop)
        server.start()
        yield server


def free_port() -> int:
    """A loopback port that nothing listens on."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])
