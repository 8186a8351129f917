"""Running the programs that set up PostgreSQL, and the account that it runs as."""

import os
import pwd
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from thoughtkeep.core.errors import CannotStart

SYSTEM_USER = "thoughtkeep-db"
_USERADD_ATTEMPTS = 3


def run(*command: str | Path, cwd: Path | None = None, env: Mapping[str, str] | None = None) -> str:
    """Run a program to its end and return its output, or say in its own words why it failed."""
    done = subprocess.run(
        command,
        cwd=cwd or "/",
        env={**environment(), **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        umask=0o022,
    )
    if done.returncode != 0:
        raise CannotStart(f"Setting up PostgreSQL failed: {done.stderr.strip()}", code="postgres_failed")
    return done.stdout


def environment() -> dict[str, str]:
    """What a child inherits: the search path and proxies, but never the master key or a PG* variable."""
    proxies = {name: value for name, value in os.environ.items() if name.lower().endswith("_proxy")}
    return {**proxies, "PATH": f"{os.environ.get('PATH', os.defpath)}:/usr/sbin:/sbin", "LC_ALL": "C"}


def server_account() -> tuple[int, int]:
    """The user and group ids of the server: the caller's, or under root those of a system user."""
    if os.geteuid() != 0:
        return os.geteuid(), os.getegid()
    options = ["--system", "--user-group", "--home-dir=/nonexistent", "--shell=/usr/sbin/nologin"]
    for _ in range(_USERADD_ATTEMPTS):
        try:
            entry = pwd.getpwnam(SYSTEM_USER)
        except KeyError:
            # This fails when another first start is adding the same user; the next look-up decides.
            subprocess.run([_program("useradd", "passwd"), *options, SYSTEM_USER], capture_output=True)
        else:
            return entry.pw_uid, entry.pw_gid
    raise CannotStart(
        f"PostgreSQL cannot run as root: add the system user {SYSTEM_USER}, or start as an ordinary user.",
        code="postgres_failed",
    )


def as_server(*command: str | Path) -> list[str | Path]:
    """The command as the server's account, and interrupted if the thread that starts it dies."""
    uid, gid = server_account()
    switch = [f"--reuid={uid}", f"--regid={gid}", "--clear-groups"] if os.geteuid() == 0 else []
    return [_program("setpriv", "util-linux"), *switch, "--pdeathsig=INT", *command]


def server_can_enter(folder: Path) -> bool:
    """Whether the server's account can reach a folder by its path."""
    return subprocess.run(as_server("test", "-x", folder), env=environment()).returncode == 0


def _program(name: str, package: str) -> str:
    if path := shutil.which(name, path=environment()["PATH"]):
        return path
    raise CannotStart(f"Install the package {package}: the built-in database needs its {name}.")
