"""install.sh and the Docker host's command. Scripts that note their arguments stand in for Docker and uv."""

import os
import pty
import shutil
import socket
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
import yaml

from tests.processes import free_port
from thoughtkeep.core.store.embedded.mirror import own_mirror

ROOT = Path(__file__).parents[2]
SECRETS = ("THOUGHTKEEP_APP_PASSWORD", "THOUGHTKEEP_ADMIN_PASSWORD")
STAND_IN = """#!/bin/sh
call="$(basename "$0") $*"
echo "$call" >>"$HOME/calls"
case "$call" in
  *"${FAILING:-nothing}"*) exit 1 ;;
  *" volume inspect "*) test -e "$HOME/volume" ;;
  *" compose ps --help") echo --status ;;
  *" compose ps "*) echo container ;;
  *" thoughtkeep link") echo http://127.0.0.1/link/once ;;
  "podman version") echo Podman Engine ;;
  "uv venv "*) mkdir -p .venv/bin && cp "$0" .venv/bin/python && cp "$0" .venv/bin/thoughtkeep ;;
esac
"""


class Machine:
    def __init__(self, home):
        self.home, self.checkout, self.port = home, home / "my checkout", free_port()
        shutil.copytree(ROOT / "scripts", self.checkout / "scripts")
        for name in ("install.sh", "requirements.lock", "requirements-client.lock"):
            shutil.copy(ROOT / name, self.checkout)
        (home / "bin").mkdir()
        for name in ("docker", "podman", "uv", "ffmpeg"):
            self.has(name, STAND_IN)
        self.has("systemctl", "#!/bin/sh\nexit 1")
        (home / "bin" / "python3").symlink_to(sys.executable)

    def has(self, name, script):
        program = self.home / "bin" / name
        program.unlink(missing_ok=True)
        program.write_text(script)
        program.chmod(0o755)

    def has_no_python(self):
        (self.home / "bin" / "uv").unlink()
        for version in ("", "3", "3.11", "3.12", "3.13", "3.14"):
            self.has(f"python{version}", "#!/bin/sh\nexit 1")

    def run(self, *command, failing="", stdin=subprocess.DEVNULL):
        (self.home / "calls").write_text("")
        programs = self.home / "bin"
        env = {"HOME": self.home, "PATH": f"{programs}:{os.defpath}", "FAILING": failing}
        env["THOUGHTKEEP_BIN_DIR"] = programs
        return subprocess.run(command, env=env, stdin=stdin, capture_output=True, text=True)

    def install(self, *options, failing=""):
        port = [] if (self.checkout / ".env").exists() else [f"--port={self.port}"]
        return self.run(self.checkout / "install.sh", *port, *options, failing=failing)

    @property
    def left_behind(self):
        return [each.name for each in (*self.checkout.glob(".*"), *self.home.glob("bin/thoughtkeep"))]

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
    assert "docker compose up --detach --wait" in machine.calls
    assert done.stdout.split()[-1] == "http://127.0.0.1/link/once"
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
    assert machine.install("--domain", "memory.example.org").returncode == 0
    assert machine.env["COMPOSE_PROFILES"] == "https"
    assert machine.env["THOUGHTKEEP_PUBLIC_URL"] == "https://memory.example.org"
    assert machine.env["THOUGHTKEEP_BIND"] == "127.0.0.1"


def test_without_docker_it_installs_the_locked_packages_and_serves(machine):
    done = machine.install("--public-url", "https://memory.example.org", failing="info")
    assert done.returncode == 0, done.stderr
    assert any("--requirements requirements.lock" in call for call in machine.calls)
    assert "thoughtkeep config set public_url https://memory.example.org" in machine.calls
    assert machine.calls[-1] == f"thoughtkeep serve --host 0.0.0.0 --port {machine.port}"
    machine.run("thoughtkeep", "status")
    assert machine.calls == ["thoughtkeep status"]


def test_a_second_run_installs_nothing_unless_the_checkout_has_moved(machine):
    machine.install("--no-docker")
    machine.install()
    assert not any("pip install" in call for call in machine.calls)
    machine.checkout = machine.checkout.rename(machine.home / "moved")
    machine.install()
    assert any("uv venv" in call for call in machine.calls)


def test_it_never_changes_over_to_an_empty_store_because_docker_is_down(machine):
    machine.install()
    done = machine.install(failing="info")
    assert done.returncode == 1
    assert "Start docker" in done.stderr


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
    assert machine.calls[-2:] == [
        f"thoughtkeep login http://127.0.0.1:{machine.port}",
        "thoughtkeep import notes.zip",
    ]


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


@pytest.mark.parametrize("step", ["uv pip install", "thoughtkeep fetch"])
def test_after_a_failed_try_without_docker_a_docker_that_came_later_is_used(machine, step):
    assert machine.install("--no-docker", failing=step).returncode == 1
    assert machine.left_behind == ([] if "pip" in step else [".venv"])
    machine.install()
    assert machine.env["THOUGHTKEEP_INSTALL"] == "compose"


def test_after_a_failed_try_with_docker_it_can_do_without(machine):
    assert machine.install(failing="compose up").returncode == 1
    assert machine.install("--no-docker").returncode == 0
    assert any("requirements.lock" in call for call in machine.calls)


@pytest.mark.parametrize(
    ("program", "says", "remedy"),
    [
        ("uname", "Darwin", "Docker Desktop"),
        ("getconf", "", "glibc 2.28"),
        ("getconf", "glibc 2.17", "glibc 2.28"),
        ("setpriv", "", "util-linux"),
        ("apt-get", "", "THOUGHTKEEP_DEBIAN_MIRROR"),
        ("apt-get", "tor+https://mirror.test/dists/trixie-updates/InRelease", "THOUGHTKEEP_DEBIAN_MIRROR"),
        ("df", "Filesystem\n/dev/sda 9 9 100", "2 GB"),
        (None, None, "64-bit Python 3.11 to 3.14"),
    ],
)
def test_a_machine_that_will_not_do_is_told_why_before_anything_changes(machine, program, says, remedy):
    if program:
        machine.has(program, f"#!/bin/sh\necho '{says}'")
    else:
        machine.has_no_python()
    done = machine.install("--no-docker")
    [line] = done.stderr.splitlines()
    assert (done.returncode, machine.left_behind) == (1, [])
    assert remedy in line


def test_outside_debian_it_asks_for_a_mirror_until_one_answers_and_never_again(machine):
    machine.has("apt-get", "#!/bin/sh\nexit 127")
    (suite := machine.home / "debian/dists/trixie").mkdir(parents=True)
    (suite / "InRelease").write_text("-----BEGIN PGP SIGNED MESSAGE-----")
    keyboard, terminal = pty.openpty()
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=machine.home)) as mirror:
        threading.Thread(target=mirror.serve_forever, args=[0.01]).start()
        host = f"127.0.0.1:{mirror.server_port}"
        os.write(keyboard, f"\n{host}/ubuntu\n {host}/ \n".encode())
        options = ("--no-docker", f"--port={machine.port}")
        done = machine.run(machine.checkout / "install.sh", *options, stdin=terminal)
        mirror.shutdown()
    os.close(keyboard)
    os.close(terminal)
    assert (done.returncode, done.stdout.count("Try another")) == (0, 2), done.stderr
    assert f"thoughtkeep config set debian_mirror http://{host}/debian" in machine.calls
    assert machine.install("--upgrade").returncode == 0


@pytest.mark.parametrize("source", ["https://mirror.test/debian", "mirror+file:{}"])
def test_the_installer_and_the_server_find_the_same_mirror_in_apt(machine, monkeypatch, source):
    (listing := machine.home / "debian.list").write_text("# Ours\nhttps://mirror.test/debian\tpriority:1\n")
    release = f"{source.format(listing)}/dists/bookworm-updates/InRelease"
    machine.has("apt-get", f"#!/bin/sh\necho \"'{release}' name 0\"")
    assert machine.install("--no-docker").returncode == 0
    monkeypatch.setenv("PATH", str(machine.home / "bin"))
    assert own_mirror() == "https://mirror.test/debian"


def test_a_port_that_is_taken_is_named_before_anything_changes(machine):
    with socket.create_server(("127.0.0.1", machine.port)):
        assert f"{machine.port} is in use" in machine.install("--no-docker").stderr
    assert machine.left_behind == []


def test_a_second_clone_takes_the_first_ones_volumes_only_when_told_to(machine):
    (machine.home / "volume").touch()
    assert "--name" in machine.install().stderr
    assert machine.left_behind == []
    machine.install("--name", "second")
    assert machine.install().returncode == 0
    assert machine.env["COMPOSE_PROJECT_NAME"] == "second"
    assert not (machine.home / "bin" / "thoughtkeep").exists()
    assert "leave its data behind" in machine.install("--name", "third").stderr


def test_an_installation_from_before_there_were_names_keeps_its_volumes(machine):
    (machine.home / "volume").touch()
    (machine.checkout / ".env").write_text("THOUGHTKEEP_INSTALL=compose\n")
    assert machine.install("--upgrade").returncode == 0
    assert machine.env["COMPOSE_PROJECT_NAME"] == "thoughtkeep"


def test_podman_gets_a_log_driver_and_hosts_that_it_knows(machine):
    assert machine.install("--podman").returncode == 0
    service = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]["app"]
    for written in (service["logging"]["driver"], *service["extra_hosts"]):
        name, default = written.strip("${}").split(":-")
        assert machine.env[name] != default
    machine.run("thoughtkeep", "user", "list")
    assert machine.calls[-1] == "podman compose exec -T=true app thoughtkeep user list"


def test_compose_asks_for_nothing_that_a_snaps_docker_refuses():
    for service in yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"].values():
        assert not {"init", "security_opt"} & service.keys()
        assert service["cap_drop"] == ["ALL"]


@pytest.mark.parametrize("name", ["connect", "disconnect", "hook", "import", "sync", "export", "brand-new"])
def test_what_acts_on_the_host_never_runs_in_the_container(machine, name):
    machine.install()
    machine.run("thoughtkeep", name)
    assert machine.calls[-1] == f"thoughtkeep {name}"

    shutil.rmtree(machine.checkout / ".venv")
    machine.has_no_python()
    assert "are not installed" in machine.install().stdout
    done = machine.run("thoughtkeep", name)
    assert (done.returncode, machine.calls) == (1, [])
    assert "needs Python" in done.stderr


def test_the_client_alone_needs_no_docker_and_no_linux(machine):
    machine.has("uname", "#!/bin/sh\necho Darwin")
    assert "thoughtkeep login URL" in machine.install("--client").stdout
    assert {call.split()[0] for call in machine.calls} == {"uv"}
    assert "requirements-client.lock" in machine.calls[-1]
