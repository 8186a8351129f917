"""The README's commands, read from it and run in order in a fresh copy. Only the caches are reused."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.processes import free_port
from tests.users import http_client, until
from thoughtkeep.core.settings import Settings

ROOT = Path(__file__).parents[2]


def fresh_machine(home):
    """A copy of the project, and the environment of somebody who has never run it."""
    clone = home / "my clone"
    for folder in ("app", "scripts"):
        shutil.copytree(ROOT / folder, clone / folder)
    for file in ROOT.glob("[!.]*"):
        if file.is_file():
            shutil.copy(file, clone)
    # Tests may use no fixed port, and not the Docker of whoever runs them.
    (clone / ".env").write_text(f"THOUGHTKEEP_INSTALL=native\nTHOUGHTKEEP_PORT={free_port()}\n")
    (home / "bin").mkdir()
    uv = shutil.which("uv")
    for name, program in {"uv": uv, "python3": sys.executable, "systemctl": shutil.which("false")}.items():
        (home / "bin" / name).symlink_to(program)
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "XDG_"))}
    return clone, inherited | {
        "HOME": str(home),
        "PATH": f"{home / 'bin'}:{os.defpath}",
        "THOUGHTKEEP_BIN_DIR": str(home / "bin"),
        "THOUGHTKEEP_DATA_DIR": str(home / "data"),
        "THOUGHTKEEP_CACHE_DIR": str(Settings().cache_dir),
        "UV_CACHE_DIR": subprocess.check_output([uv, "cache", "dir"], text=True).strip(),
    }


async def make_account(link):
    async with http_client(link) as browser:
        token = re.search(r'name="form_token" value="([^"]+)"', (await browser.get(link)).text)[1]
        form = {"form_token": token, "email": "me@example.org", "password": "plum tree in summer"}
        assert "Your memory is ready" in (await browser.post(link, data=form, follow_redirects=True)).text


async def test_the_readmes_commands_work_in_order(tmp_path):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    install, *commands = "".join(blocks).splitlines()
    clone, env = fresh_machine(tmp_path)
    screen = tmp_path / "screen"

    async def run(command, pasted=""):
        options = {"cwd": clone, "env": env, "input": pasted, "capture_output": True, "text": True}
        done = await asyncio.to_thread(subprocess.run, ["bash", "-c", command], **options)
        assert done.returncode == 0, f"{command}: {done.stderr}"
        return done.stdout

    def link_shown():
        assert server.poll() is None, screen.read_text()
        return re.search(r"http://\S+/link/\S+", screen.read_text())

    async def finds_it(command):
        return "Lisbon workshop" in await run(command)

    with screen.open("w") as file:
        server = subprocess.Popen(["bash", "-c", f"exec {install}"], cwd=clone, env=env, stderr=file)
    try:
        while not (link := link_shown()):  # With cold caches this takes longer than `until` waits.
            await asyncio.sleep(0.1)
        await make_account(link[0])
        printed = ""
        for command in commands:
            printed = await run(command, printed if "confirm" in command else "")
        await until(lambda: finds_it(next(each for each in commands if " recall " in each)))
        assert str(clone / ".venv") in (tmp_path / ".claude.json").read_text()
    finally:
        server.terminate()
        await asyncio.to_thread(server.wait)
