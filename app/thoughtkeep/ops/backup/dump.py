"""pg_dump and pg_restore, run as the role that row security does not blind.

A dump leaves out the extensions and the tenants' graphs. Only a superuser could load those, and AGE's
catalogue names schemas by ids that a restore changes. The graphs are projected anew from the tables.
"""

import asyncio
import os
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

from thoughtkeep.core.errors import Unavailable
from thoughtkeep.core.settings import Settings
from thoughtkeep.core.store.embedded import client_binaries

_LEFT_OUT = (
    "--exclude-extension=*",
    "--exclude-schema=ag_catalog",
    "--exclude-schema=cron",
    "--exclude-schema=graph_*",
)


async def write_dump(settings: Settings, admin_url: str, snapshot: str, target: Path) -> None:
    """Dump the database as it stood in an exported snapshot."""
    binaries = await asyncio.to_thread(client_binaries, settings.cache_dir)
    database, environment = _login(admin_url)
    options = ("--format=custom", "--compress=zstd:1", f"--snapshot={snapshot}", f"--file={target}")
    process = await asyncio.create_subprocess_exec(
        binaries / "pg_dump", database, *options, *_LEFT_OUT, env=environment, stderr=subprocess.PIPE
    )
    try:
        _, complaints = await process.communicate()
    finally:
        if process.returncode is None:
            process.kill()
    if process.returncode:
        raise Unavailable(f"pg_dump failed: {_first_line(complaints)}", code="backup_failed")


def load_dump(settings: Settings, admin_url: str, dump: Path, *, before: str, after: str) -> None:
    """Run `before`, the dump and `after` in one transaction, so that a failure changes nothing."""
    binaries = client_binaries(settings.cache_dir)
    database, environment = _login(admin_url)
    psql = [f"{binaries}/psql", database, "--no-psqlrc", "--set=ON_ERROR_STOP=on", "--set=VERBOSITY=terse"]
    with (
        tempfile.TemporaryFile() as complaints,
        subprocess.Popen(
            psql,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=complaints,
            bufsize=0,
        ) as session,
    ):
        assert session.stdin
        # psql hangs up at its first error, which is then reported below.
        with suppress(BrokenPipeError):
            session.stdin.write(f"BEGIN; SET client_min_messages = error;\n{before}\n".encode())
            script = subprocess.run(
                [binaries / "pg_restore", "--file=-", dump], stdout=session.stdin, stderr=complaints
            )
            if script.returncode == 0:
                session.stdin.write(f"{after}\nCOMMIT;\n".encode())
        session.stdin.close()
        if session.wait() or script.returncode:
            complaints.seek(0)
            raise Unavailable(
                f"The restore failed, and nothing was changed: {_first_line(complaints.read())}",
                code="restore_failed",
            )


def _login(url: str) -> tuple[str, dict[str, str]]:
    """A `--dbname` argument and an environment, so that the password shows in no process list."""
    password = urlsplit(url).password
    if password is None:
        return f"--dbname={url}", dict(os.environ)
    return f"--dbname={url.replace(f':{password}@', '@', 1)}", {**os.environ, "PGPASSWORD": unquote(password)}


def _first_line(output: bytes) -> str:
    return output.decode(errors="replace").strip().partition("\n")[0]
