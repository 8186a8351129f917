"""A real `thoughtkeep serve` process, and the commands beside it."""

import asyncio
import json
import os
import socket
import subprocess
import sys
from pathlib import Path
from uuid import uuid4

import httpx2

from tests.users import Caller, http_client, until

THOUGHTKEEP = (sys.executable, "-m", "thoughtkeep")
SOURCE = Path(__file__).parents[1] / "app"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


async def run_thoughtkeep(*arguments, env, stdin=""):
    """Run a command to its end. Gives a CompletedProcess with text output."""
    return await asyncio.to_thread(
        subprocess.run,
        [*THOUGHTKEEP, *arguments],
        env={**os.environ, "PYTHONPATH": str(SOURCE), **env},
        input=stdin,
        capture_output=True,
        text=True,
    )


class Spawned:
    """Can be stopped or killed, and started again at the same address."""

    def __init__(self, data_dir, env):
        self.data_dir, self.port = data_dir, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.output = data_dir.with_name(f"serve-{self.port}.log")
        self.env = {
            "THOUGHTKEEP_DATA_DIR": str(data_dir),
            "XDG_CONFIG_HOME": str(data_dir.with_name("config")),
            **env,
        }
        self.process = None

    async def start(self, *flags, **env):
        self.env |= env
        with self.output.open("ab") as output:
            self.process = subprocess.Popen(
                [*THOUGHTKEEP, "serve", "--port", str(self.port), *flags],
                env={**os.environ, "PYTHONPATH": str(SOURCE), **self.env},
                stdout=output,
                stderr=output,
            )
        await until(self._healthy)

    async def stop(self):
        """Send SIGTERM, and give the exit code."""
        self.process.terminate()
        return await asyncio.to_thread(self.process.wait)

    def kill(self):
        self.process.kill()
        self.process.wait()

    async def run(self, *arguments, stdin="", **env):
        return await run_thoughtkeep(*arguments, env=self.env | env, stdin=stdin)

    async def add_user(self, *flags, email=None):
        done = await self.run("user", "add", email or f"{uuid4().hex}@example.org", "--json", *flags)
        assert done.returncode == 0, done.stderr
        return Caller(json.loads(done.stdout)["api_key"], self.url)

    async def _healthy(self):
        assert self.process.poll() is None, self.output.read_text()
        try:
            async with http_client(self.url) as client:
                return (await client.get("/api/health")).is_success
        except httpx2.TransportError:
            return False
