"""The private PostgreSQL, on clusters of these tests' own."""

import asyncio
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import asyncpg
import pytest

from tests.users import PATIENCE_SECONDS, until
from thoughtkeep.core.errors import CannotStart, Conflict
from thoughtkeep.core.settings import Settings
from thoughtkeep.core.store.embedded import private_postgres, running_postgres
from thoughtkeep.core.store.embedded.postmaster import find_postmaster

CACHE = Settings().cache_dir
HOLD_A_CLUSTER = """
import pathlib, sys
from thoughtkeep.core.store.embedded import private_postgres
with private_postgres(*map(pathlib.Path, sys.argv[1:])):
    print("up", flush=True)
    input()
"""


@pytest.fixture(scope="module")
def data_dir(tmp_path_factory):
    """Below a folder that is closed to other users, and too long a path for a socket."""
    closed = tmp_path_factory.mktemp("closed")
    closed.chmod(0o700)
    yield closed / ("a long name " * 10) / "data"
    assert closed.stat().st_mode & 0o777 == 0o700


async def ask(url, sql, *parameters):
    connection = await asyncpg.connect(url)
    try:
        return await connection.fetchval(sql, *parameters)
    finally:
        await connection.close()


async def test_it_has_the_three_extensions_and_commits_durably(data_dir):
    with private_postgres(data_dir, CACHE) as postgres:
        extensions = await ask(postgres.url, "SELECT array_agg(extname::text) FROM pg_extension")
        assert {"age", "pg_cron", "vector"} <= set(extensions)
        assert await ask(postgres.url, "SHOW synchronous_commit") == "on"
        assert await ask(postgres.url, "SHOW fsync") == "on"


async def test_it_takes_only_passwords_on_a_private_socket(data_dir):
    with private_postgres(data_dir, CACHE) as postgres:
        methods = await ask(postgres.superuser_url, "SELECT array_agg(auth_method) FROM pg_hba_file_rules")
        assert set(methods) == {"scram-sha-256"}
        assert await ask(postgres.url, "SHOW listen_addresses") == ""
        assert postgres.socket_dir.stat().st_mode & 0o777 == 0o700
        assert Path(f"/proc/{find_postmaster(data_dir / 'postgres').pid}").stat().st_uid != 0
        with pytest.raises(asyncpg.InvalidPasswordError):
            await ask(postgres.url.replace(postgres.passwords["thoughtkeep_app"], "wrong"), "SELECT 1")


async def test_its_log_holds_no_statement_parameter_or_row(data_dir):
    with private_postgres(data_dir, CACHE) as postgres:
        await ask(postgres.admin_url, "CREATE TABLE short (word text CHECK (length(word) < 3))")
        with pytest.raises(asyncpg.CheckViolationError):
            await ask(postgres.admin_url, "INSERT INTO short VALUES ($1 || 'quenby')", "zorblat")
    log = (data_dir / "logs" / "postgres.log").read_text()
    assert "violates check constraint" in log
    assert "zorblat" not in log
    assert "quenby" not in log


def test_others_find_it_while_it_runs_and_it_stops_on_exit(data_dir):
    with private_postgres(data_dir, CACHE) as postgres:
        assert running_postgres(data_dir) == postgres
    assert running_postgres(data_dir) is None
    assert find_postmaster(data_dir / "postgres") is None
    assert not postgres.socket_dir.exists()


async def test_a_second_server_is_refused_and_the_first_is_unharmed(data_dir):
    with private_postgres(data_dir, CACHE) as postgres:
        with pytest.raises(Conflict, match="already running"), private_postgres(data_dir, CACHE):
            pytest.fail("a second server started")
        assert running_postgres(data_dir) == postgres
        assert await ask(postgres.url, "SELECT 1") == 1


async def test_a_server_waits_for_a_command_and_nobody_borrows_a_commands_cluster(data_dir, caplog):
    def serve():
        with private_postgres(data_dir, CACHE) as postgres:
            return running_postgres(data_dir) == postgres

    with private_postgres(data_dir, CACHE, briefly=True):
        assert running_postgres(data_dir) is None
        server = asyncio.create_task(asyncio.to_thread(serve))
        await until(lambda: "Waiting for another" in caplog.text or server.done())
    assert await server


async def test_a_killed_postgres_comes_back_at_the_same_address(data_dir):
    with private_postgres(data_dir, CACHE) as postgres:
        await ask(postgres.admin_url, "CREATE TABLE kept AS SELECT 42 AS answer")
        killed = find_postmaster(data_dir / "postgres").pid
        os.kill(killed, signal.SIGKILL)
        while not ((found := find_postmaster(data_dir / "postgres")) and found.ready and found.pid != killed):
            await asyncio.sleep(0.05)
        assert await ask(postgres.admin_url, "SELECT answer FROM kept") == 42


async def test_it_starts_again_after_its_owner_is_killed(data_dir):
    command = [sys.executable, "-c", HOLD_A_CLUSTER, data_dir, CACHE]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as owner:
        assert owner.stdout.readline() == "up\n"
        before = running_postgres(data_dir)
        await ask(before.admin_url, "CREATE TABLE survivor AS SELECT 7 AS answer")
        owner.kill()
    assert running_postgres(data_dir) is None
    with private_postgres(data_dir, CACHE) as postgres:
        assert await ask(postgres.admin_url, "SELECT answer FROM survivor") == 7
    assert not before.socket_dir.exists()


def test_it_starts_without_the_right_to_trace_processes_as_in_a_container(data_dir):
    confined = ["setpriv", "--bounding-set=-sys_ptrace"] if os.geteuid() == 0 else []
    command = [*confined, sys.executable, "-c", HOLD_A_CLUSTER, data_dir, CACHE]
    assert subprocess.check_output(command, input="\n", text=True, timeout=PATIENCE_SECONDS) == "up\n"


def test_a_copy_of_a_running_folder_is_not_taken_for_it(data_dir, tmp_path):
    (tmp_path / "postgres").mkdir()
    with private_postgres(data_dir, CACHE):
        shutil.copy(data_dir / "postgres" / "postmaster.pid", tmp_path / "postgres")
        assert find_postmaster(data_dir / "postgres").ready
        assert find_postmaster(tmp_path / "postgres") is None


def test_a_start_that_fails_gives_the_cause(data_dir):
    with private_postgres(data_dir, CACHE):
        overrides = data_dir / "postgres" / "postgresql.auto.conf"
    overrides.write_text("shared_buffers = 'plenty'\n")
    with pytest.raises(CannotStart, match="shared_buffers"), private_postgres(data_dir, CACHE):
        pytest.fail("it started")
    overrides.write_text("")
