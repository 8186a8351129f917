"""Time from clone to a first recall by meaning: `python -m evals.first_recall ee32277 HEAD`.

Each revision is cloned and installed without Docker, with empty caches. Run it on an idle machine.
"""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import click
import httpx2

ROOT = Path(__file__).parents[1]
THOUGHT, QUESTION = "The physician renewed my prescription", "doctor medicine"
PATIENCE_SECONDS = 1800


@click.command()
@click.argument("revisions", nargs=-1, required=True)
def main(revisions: tuple[str, ...]) -> None:
    for revision in revisions:
        with tempfile.TemporaryDirectory(prefix="first-recall-") as folder:
            before = _cpu_seconds()
            serving, recalled = measure(revision, Path(folder))
        click.echo(
            f"{revision}: serving after {serving:.0f} s, recall by meaning after {recalled:.0f} s, "
            f"with {_cpu_seconds() - before:.0f} s of CPU"
        )


def _cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def measure(revision: str, home: Path) -> tuple[float, float]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    env, clone, screen = _newcomer(home), home / "clone", home / "screen"
    commit = subprocess.check_output(["git", "rev-parse", revision], cwd=ROOT, text=True).strip()
    started = time.monotonic()

    def seconds_until(condition: Callable[[], object]) -> float:
        while not condition():
            if server.poll() is not None or time.monotonic() > started + PATIENCE_SECONDS:
                raise click.ClickException(f"{revision} did not get there:\n{screen.read_text()}")
            time.sleep(0.5)
        return time.monotonic() - started

    subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, clone], check=True)
    subprocess.run(["git", "checkout", "--quiet", commit], cwd=clone, check=True)
    with screen.open("w") as file:
        install = ["./install.sh", "--no-docker", f"--port={port}"]
        server = subprocess.Popen(install, cwd=clone, env=env, stdout=file, stderr=file)
    try:
        serving = seconds_until(lambda: "/link/" in screen.read_text())
        add = [home / "bin/thoughtkeep", "user", "add", "me@example.org", "--json"]
        key = subprocess.check_output(add, env=env, text=True).split('"')[-2]
        headers = {"Authorization": f"Bearer {key}"}
        with httpx2.Client(base_url=f"http://127.0.0.1:{port}/api", headers=headers, timeout=60) as api:
            api.post("/thoughts", json={"text": THOUGHT}).raise_for_status()
            return serving, seconds_until(
                lambda: THOUGHT in api.post("/recall", json={"query": QUESTION}).text
            )
    finally:
        server.terminate()
        server.wait()


def _newcomer(home: Path) -> dict[str, str]:
    """An environment with nothing cached, and neither this project's packages nor uv."""
    home.chmod(0o755)  # Under root, Postgres would otherwise be taken from the machine's own cache.
    ours = ("THOUGHTKEEP_", "DATABASE_", "XDG_", "PYTHON", "VIRTUAL_ENV", "HF_HOME", "UV_CACHE", "PIP_CACHE")
    path = [each for each in os.get_exec_path() if not shutil.which("uv", path=each)]
    return {name: value for name, value in os.environ.items() if not name.startswith(ours)} | {
        "HOME": str(home),
        "PATH": os.pathsep.join(path),
        "THOUGHTKEEP_BIN_DIR": str(home / "bin"),
        "THOUGHTKEEP_DATA_DIR": str(home / "data"),
        "THOUGHTKEEP_CACHE_DIR": str(home / "cache"),
    }


if __name__ == "__main__":
    main()
