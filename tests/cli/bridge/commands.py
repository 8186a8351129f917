"""Running `thoughtkeep` as a client of the tests' server."""

import asyncio
import os
import sys
from pathlib import Path

PROJECT = Path(__file__).parents[3]
COMMAND = (sys.executable, "-m", "thoughtkeep")


def environment(user, **changes):
    ours = {
        "THOUGHTKEEP_URL": user.url,
        "THOUGHTKEEP_API_KEY": user.api_key,
        "PYTHONPATH": str(PROJECT / "app"),
    }
    return {**os.environ, **ours, **changes}


async def run_command(user, folder, *arguments, stdin=b"", command=COMMAND, **env):
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        *command, *arguments, cwd=folder, env=environment(user, **env), stdin=pipe, stdout=pipe, stderr=pipe
    )
    out, err = await process.communicate(stdin)
    assert process.returncode == 0, err
    return out.decode(), err.decode()
