"""The commands as a laptop has them: with the client's packages alone, and no module that Windows lacks."""

import asyncio
import os
import re
import subprocess
import sys
from importlib.metadata import packages_distributions

from tests.processes import SOURCE

UNIX_ONLY = ["fcntl", "grp", "pty", "pwd", "resource", "syslog", "termios", "tty"]
# The first line is for click, which takes this for Linux and would import them.
START = """
import click._termui_impl, os, sys
sys.modules.update(dict.fromkeys(sys.argv.pop(1).split()))
del os.geteuid, os.getuid, os.fork, os.chown, os.killpg
from thoughtkeep.cli import main
main()
"""


def not_installed():
    locked = set(re.findall(r"^[\w-]+", (SOURCE.parent / "requirements-client.lock").read_text(), re.M))
    return [
        module
        for module, names in packages_distributions().items()
        if not {name.lower().replace("_", "-") for name in names} & {*locked, "thoughtkeep"}
    ]


async def test_every_command_that_compose_leaves_to_the_host_is_there_and_works(user, tmp_path):
    env = os.environ | {"PYTHONPATH": str(SOURCE), "HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path)}
    start = [sys.executable, "-c", START, " ".join(UNIX_ONLY + not_installed())]

    async def run(*arguments):
        options = {"env": env, "cwd": tmp_path, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return (await asyncio.to_thread(subprocess.run, [*start, *arguments], text=True, **options)).stdout

    offered = set(re.findall(r"^  (\w[\w-]*)  ", await run("--help"), re.M))
    every = {each.stem.rstrip("_").replace("_", "-") for each in (SOURCE / "thoughtkeep/cli").glob("[a-z]*")}
    in_container = re.findall(r"'([\w-]+) '", (SOURCE.parent / "scripts/compose-command.sh").read_text())
    assert every - offered - set(in_container) == {
        "bridge",
        "client",
        "commands",
        "hooks",
        "local",
        "process",
    }

    assert "Signed in" in await run("login", user.url, "--key", user.api_key)
    (tmp_path / "note.md").write_text("The spare key is under the flowerpot")
    assert "Imported 1" in await run("import", "note.md")
    assert "spare key" in await run("recall", "flowerpot")
    assert "Wrote" in await run("export")
    assert "Thoughts     1" in await run("status")
    assert "Run it on the server's machine" in await run("serve", "--port", "0")
