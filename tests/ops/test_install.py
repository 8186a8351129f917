"""install.sh and the Docker host's command. Scripts that note their arguments stand in for Docker and pip."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SECRETS = ("THOUGHTKEEP_APP_PASSWORD", "THOUGHTKEEP_ADMIN_PASSWORD")
STAND_IN = """#!/bin/sh
echo "$(basename "$0") $*" >>"$HOME/calls"
case "$*" in
  "compose ps "*) echo container ;;
  *"${FAILING:-nothing}"*) exit 1 ;;
esac
"""


class Machine:
    def __init__(self, home):
        self.home, self.checkout = home, home / "my checkout"
        shutil.copytree(ROOT / "scripts", self.checkout / "scripts")
        shutil.copy(ROOT / "install.sh", self.checkout)
        venv = self.checkout / ".venv" / "bin"
        for program in (home / "bin" / "docker", venv / "python", venv / "thoughtkeep"):
            program.parent.mkdir(parents=True, exist_ok=True)
            program.write_text(STAND_IN)
            program.chmod(0o755)
        (home / "bin" / "systemctl").symlink_to(shutil.which("false"))

    def run(self, *command, failing=""):
        (self.home / "calls").write_text("")
        programs = self.home / "bin"
        env = {"HOME": self.home, "PATH": f"{programs}:{os.environ['PATH']}", "FAILING": failing}
        env["THOUGHTKEEP_BIN_DIR"] = programs
        return subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True)

    def install(self, *options, failing=""):
        return self.run(self.checkout / "install.sh", *options, failing=failing)

    @property
    def calls(self):
        return (self.home / "calls").read_text().splitlines()

    @property
    def env(self):
        return dict(line.split("=", 1) for line in (self.checkout / ".env").read_text().splitlines())


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def test_with_docker_it_writes_private_secrets_and_starts_on_loopback(machine):
    done = machine.install()
    assert done.returncode == 0, done.stderr
    assert len({machine.env[name] for name in SECRETS if len(machine.env[name]) == 64}) == 2
    assert "TENANT_MASTER_KEY" not in machine.env
    assert (machine.checkout / ".env").stat().st_mode & 0o777 == 0o600
    assert machine.env["THOUGHTKEEP_BIND"] == "127.0.0.1"
    assert machine.calls[-1] == "docker compose up --detach --wait"
    assert "http://127.0.0.1:8421" in done.stdout
    assert "thoughtkeep user add" in done.stdout
    assert not any(machine.env[name] in done.stdout for name in SECRETS)


def test_an_upgrade_rebuilds_and_keeps_every_secret_and_choice(machine):
    machine.install("--lan", "--port=9000")
    with (machine.checkout / ".env").open("a") as file:
        file.write("THOUGHTKEEP_LLM_MODEL=mine")
    before = machine.env
    assert (before["THOUGHTKEEP_BIND"], before["THOUGHTKEEP_PORT"]) == ("0.0.0.0", "9000")
    assert machine.install("--upgrade").returncode == 0
    assert machine.env == before
    assert "docker compose build --pull" in machine.calls
    machine.install("--host", "127.0.0.1")
    assert machine.env == before | {"THOUGHTKEEP_BIND": "127.0.0.1"}


def test_a_domain_turns_on_caddy_and_leaves_the_server_on_loopback(machine):
    assert "https://memory.example.org" in machine.install("--domain", "memory.example.org").stdout
    assert machine.env["COMPOSE_PROFILES"] == "https"
    assert machine.env["THOUGHTKEEP_PUBLIC_URL"] == "https://memory.example.org"
    assert machine.env["THOUGHTKEEP_BIND"] == "127.0.0.1"


def test_without_docker_it_installs_the_locked_packages_and_serves(machine):
    done = machine.install("--public-url", "https://memory.example.org", failing="info")
    assert done.returncode == 0, done.stderr
    assert any("--requirement requirements.lock" in call for call in machine.calls)
    assert "thoughtkeep config set public_url https://memory.example.org" in machine.calls
    assert machine.calls[-1] == "thoughtkeep serve --host 0.0.0.0 --port 8421"
    machine.run("thoughtkeep", "status")
    assert machine.calls == ["thoughtkeep status"]


def test_a_second_run_installs_nothing_unless_the_checkout_has_moved(machine):
    machine.install("--no-docker")
    machine.install()
    assert not any("pip install" in call for call in machine.calls)
    machine.checkout = machine.checkout.rename(machine.home / "moved")
    machine.install()
    assert any("--force-reinstall" in call for call in machine.calls)


def test_it_never_changes_over_to_an_empty_store_because_docker_is_down(machine):
    machine.install()
    done = machine.install(failing="info")
    assert done.returncode == 1
    assert "Start Docker" in done.stderr


@pytest.mark.parametrize(
    "options",
    [["--port", "99999"], ["--public-url", "example.org"], ["--domain", "a b"], ["--port"], ["--what"]],
)
def test_a_wrong_option_is_named_and_changes_nothing(machine, options):
    done = machine.install(*options)
    assert done.returncode == 1
    assert options[0] in done.stderr.splitlines()[-1]
    assert not (machine.checkout / ".env").exists()


def test_a_command_runs_in_the_container_unless_it_needs_the_host(machine):
    machine.install()
    machine.run("thoughtkeep", "user", "list")
    assert machine.calls[-1] == "docker compose exec -T=true app thoughtkeep user list"
    machine.run("thoughtkeep", "import", "notes.zip")
    assert machine.calls[-2:] == ["thoughtkeep login http://127.0.0.1:8421", "thoughtkeep import notes.zip"]


def test_the_server_comes_back_even_after_a_restore_that_fails(machine):
    machine.install()
    assert machine.run("thoughtkeep", "backup", "restore", "last", failing="backup restore").returncode == 1
    assert (machine.calls[0], machine.calls[-1]) == (
        "docker compose stop app",
        "docker compose up --detach app",
    )


def test_a_key_in_its_volume_is_rotated_and_confirmed_in_the_container(machine):
    machine.install()
    machine.run("thoughtkeep", "master-key", "rotate")
    assert machine.calls[-1] == "docker compose exec -T=true app thoughtkeep master-key rotate"
    assert "TENANT_MASTER_KEY" not in machine.env
    (machine.home / "my copy").write_text("key")
    machine.run("thoughtkeep", "master-key", "confirm", machine.home / "my copy")
    assert machine.calls[-1] == "docker compose exec -T=true app thoughtkeep master-key confirm"


def test_a_rotation_that_is_run_again_adds_one_key_and_keeps_the_old(machine):
    old = "k" * 64
    (machine.checkout / ".env").write_text(f"TENANT_MASTER_KEY={old}\n")
    machine.install()
    assert machine.run("thoughtkeep", "master-key", "rotate", failing="master-key").returncode == 1
    assert machine.run("thoughtkeep", "master-key", "rotate").returncode == 0
    new, *retired = machine.env["TENANT_MASTER_KEY"].split(",")
    assert (len(new), retired) == (64, [old])
