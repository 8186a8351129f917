"""Tests run on a real, migrated Postgres, as the restricted role, with the real models."""

import asyncio
import os
import socket
import tempfile
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

import pytest
from hypothesis import settings as hypothesis_settings
from litestar import Litestar

from tests.processes import Spawned
from tests.users import User, until
from thoughtkeep.accounts.accounts import NewAccount, create_account
from thoughtkeep.accounts.keys import KeyRequest, create_key
from thoughtkeep.cli.local import with_database
from thoughtkeep.core.jobs import worker
from thoughtkeep.core.runtime import open_runtime
from thoughtkeep.core.settings import Settings
from thoughtkeep.core.store.database import direct_connection
from thoughtkeep.core.tenant import Scope
from thoughtkeep.server.app import create_app, create_worker, start_features, web_server

pytest_plugins = ["tests.scripted_llm", "tests.sites"]

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=50, database=None
)
hypothesis_settings.load_profile("seeded")

# On a disk, syncing and deleting a cluster take longer than making it, migrating it and most tests together.
MEMORY = Path("/dev/shm")
if "TMPDIR" not in os.environ and MEMORY.is_dir():
    _memory = os.statvfs(MEMORY)
    if _memory.f_bavail * _memory.f_frsize > 4 * 2**30 and not _memory.f_flag & os.ST_NOEXEC:
        tempfile.tempdir = os.environ["TMPDIR"] = str(MEMORY)

# A developer's own store must never be the one under test.
for name in list(os.environ):
    if name.startswith(("THOUGHTKEEP_", "DATABASE_", "TENANT_MASTER_")) and name != "THOUGHTKEEP_CACHE_DIR":
        del os.environ[name]
# Nor may a test's master key land among theirs.
_config_home = tempfile.TemporaryDirectory(prefix="thoughtkeep-config-")
os.environ["XDG_CONFIG_HOME"] = _config_home.name

# These start processes or a browser. Run last, one of their files would keep the run waiting on one core.
SLOW_FOLDERS = ("tests/sweeps/", "tests/cli/", "tests/ops/", "tests/releases/", "tests/server/web/")


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: not item.nodeid.startswith(SLOW_FOLDERS))


@pytest.fixture(scope="session")
def settings():
    """The settings of `runtime`. Change one for a test with `monkeypatch.setattr(settings, ...)`."""
    with (
        tempfile.TemporaryDirectory(prefix="thoughtkeep-test-") as folder,
        with_database(Settings(data_dir=Path(folder), rate_limit=0), exclusive=True) as settings,
    ):
        yield settings


@pytest.fixture(scope="session")
async def runtime(settings):
    async with open_runtime(settings) as runtime:
        await start_features(runtime)
        await asyncio.to_thread(runtime.models.wait)
        assert runtime.models.degraded("en") == []
        yield runtime


@dataclass
class Served:
    url: str
    app: Litestar


@pytest.fixture(scope="session")
async def server(runtime):
    """A real server and worker on loopback, in the tests' event loop."""
    app = create_app(runtime)
    web = web_server(runtime, app)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        async with create_worker(runtime).running():
            serving = asyncio.create_task(web.serve([listener]))
            await until(lambda: web.started or serving.done())
            yield Served(f"http://127.0.0.1:{listener.getsockname()[1]}", app)
            web.should_exit = True
            await serving
            worker.DRAIN_SECONDS = 0  # No test is left to want what is still running.


@pytest.fixture
async def new_user(runtime, server):
    """Makes accounts: `await new_user(timezone=..., language=..., is_admin=...)`."""
    made = []

    async def make(**fields):
        tenant = await create_account(
            runtime, NewAccount(**{"email": f"{uuid4().hex}@example.org", **fields})
        )
        key = await create_key(tenant, KeyRequest(name="tests", scopes=list(Scope)))
        made.append(User(tenant, key.api_key, server.url))
        return made[-1]

    yield make
    for user in made:
        await user.close()
        # Its backlog would only slow the tests that follow. A job that loses its lease has no followers.
        async with user.tenant.transaction() as db:
            await db.run("UPDATE lane SET lease = NULL WHERE lease IS NOT NULL")
            await db.run("DELETE FROM job")


@pytest.fixture
async def user(new_user):
    return await new_user()


@pytest.fixture
async def other_user(new_user):
    return await new_user()


@pytest.fixture
async def admin_db(runtime):
    """An asyncpg connection as the owner, which row-level security does not blind."""
    async with direct_connection(runtime.admin_url) as connection:
        yield connection


@pytest.fixture
async def spawn(tmp_path):
    """Starts real `thoughtkeep serve` processes: `await spawn("--no-worker", THOUGHTKEEP_X="…")`."""
    started = []

    async def start(*flags, data_dir=tmp_path / "data", **env):
        started.append(Spawned(data_dir, env))
        await started[-1].start(*flags)
        return started[-1]

    yield start
    for each in started:
        await each.stop()
