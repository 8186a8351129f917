import json
import os
import subprocess
from contextlib import contextmanager

import pytest
from click.testing import CliRunner

from tests.processes import SOURCE, THOUGHTKEEP, free_port, run_thoughtkeep
from tests.users import until
from thoughtkeep.cli.commands import main
from thoughtkeep.core.store.embedded import running_postgres


async def test_what_was_acknowledged_survives_a_kill_and_is_then_found_by_meaning(spawn):
    server = await spawn("--no-worker")
    user = await server.add_user()
    assert (await server.run("remember", "The physician renewed my prescription")).returncode == 0
    await user.capture("The train leaves from platform four")
    assert [each["text"] for each in await user.recall("platform")] == ["The train leaves from platform four"]
    assert (await user.status())["pending_embedding"] == 2

    second = await server.run("serve", "--port", "0")
    assert second.returncode == 1
    assert "already" in second.stderr
    assert "Traceback" not in second.stderr

    server.kill()
    await server.start()

    async def caught_up():
        status = await user.status()
        return not (status["pending"] or status["degraded"])

    await until(caught_up)
    assert "prescription" in (await user.recall("doctor medicine"))[0]["text"]
    assert await server.stop() == 0
    assert running_postgres(server.data_dir) is None
    assert "Keep a copy elsewhere" in server.output.read_text()


@contextmanager
def _worker(tmp_path, config):
    env = {"THOUGHTKEEP_DATA_DIR": str(tmp_path / "data"), "XDG_CONFIG_HOME": str(tmp_path / config)}
    env = os.environ | env | {"PYTHONPATH": str(SOURCE)}
    output = tmp_path / f"worker-{config}.log"
    with output.open("w") as file, subprocess.Popen([*THOUGHTKEEP, "worker"], env=env, stderr=file) as worker:
        try:
            yield worker, output.read_text
        finally:
            worker.kill()


async def test_a_worker_waits_for_the_servers_private_database_and_ends_with_it(spawn, tmp_path):
    with _worker(tmp_path, "config") as (worker, said), _worker(tmp_path, "other") as (stray, stray_said):
        await until(lambda: "waiting for" in said() and "waiting for" in stray_said())
        server = await spawn("--no-worker")
        await until(lambda: "worker is running" in said() and stray.poll() is not None)
        await server.stop()
        await until(lambda: worker.poll() is not None)
    assert worker.returncode == 1
    assert "Start the worker again" in said()
    # One that looks for the key in another folder makes none there, which would lock the server out.
    assert "The master key is missing" in stray_said()
    assert not list((tmp_path / "other").rglob("*.key"))


@pytest.mark.parametrize(
    ("arguments", "config", "cause"),
    [
        (["remember", "-"], b"", "not UTF-8"),
        (["login", "{url}", "--key", "tk_…"], b"", "not a valid key"),
        (["config", "list"], b"# caf\xe9", "config.toml"),
        (["config", "list"], b"THOUGHTKEEP_RATE_LIMIT = 5", "lower case"),
        (["user", "list"], b"", "Cannot use"),
        (["user", "list"], b"database_url = '{db}'\ndatabase_admin_url = '{db}'", "correct DATABASE_URL"),
    ],
)
def test_a_slip_gets_one_sentence_with_its_cause(tmp_path, arguments, config, cause):
    nobody = f"127.0.0.1:{free_port()}"
    (tmp_path / "logs").write_text("a file where a folder should be")
    (tmp_path / "config.toml").write_bytes(config.replace(b"{db}", f"postgresql://app@{nobody}/x".encode()))
    arguments = [each.format(url=f"http://{nobody}") for each in arguments]
    done = CliRunner().invoke(main, arguments, b"caf\xe9", env={"THOUGHTKEEP_DATA_DIR": str(tmp_path)})
    assert done.output.startswith("Error: ")
    assert cause in done.output


async def test_a_terminal_on_another_machine_signs_in_remembers_and_recalls(user, tmp_path):
    elsewhere = {"XDG_CONFIG_HOME": str(tmp_path), "THOUGHTKEEP_DATA_DIR": str(tmp_path / "none")}

    async def run(*arguments, stdin=""):
        return await run_thoughtkeep(*arguments, env=elsewhere, stdin=stdin)

    assert "thoughtkeep login" in (await run("remember", "too early")).stderr
    assert "refused the key" in (await run("login", user.url, "--key", "tk_wrong")).stderr
    assert user.tenant.email in (await run("login", f"{user.url}/", "--key", user.api_key)).stdout
    await run("remember", "-", "--tag", "bike", stdin="The lock code is 2468\x1b[2J")
    printed = (await run("recall", "lock", "code")).stdout
    assert "The lock code is 2468" in printed
    assert "\x1b" not in printed
    assert (tmp_path / "thoughtkeep/login.json").stat().st_mode & 0o077 == 0


async def test_users_and_keys_are_managed_beside_a_running_server(server, settings):
    async def run(*arguments):
        return await run_thoughtkeep(*arguments, env={"THOUGHTKEEP_DATA_DIR": str(settings.data_dir)})

    added = await run("user", "add", "Terminal@Example.org", "--timezone", "Europe/Berlin")
    assert "claude mcp add --transport http thoughtkeep" in added.stdout
    assert "timezone" in (await run("user", "add", "x@example.org", "--timezone", "Mars")).stderr
    key = json.loads(
        (await run("key", "add", "terminal@example.org", "--scope", "read:all", "--json")).stdout
    )
    await run("key", "revoke", "terminal@example.org", key["id"])
    listed = json.loads((await run("key", "list", "terminal@example.org", "--json")).stdout)
    assert [each["name"] for each in listed] == ["First key"]
