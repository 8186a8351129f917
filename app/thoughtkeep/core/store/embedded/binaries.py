"""Finding PostgreSQL 17 with its three extensions: the machine's own, or a copy in the cache."""

import fcntl
import logging
import os
import shutil
import sys
from pathlib import Path

from thoughtkeep.core.errors import CannotStart
from thoughtkeep.core.settings import load_settings
from thoughtkeep.core.store.embedded import debian
from thoughtkeep.core.store.embedded.mirror import own_mirror
from thoughtkeep.core.store.embedded.programs import run, server_can_enter

log = logging.getLogger(__name__)

EXTENSIONS = ("vector", "age", "pg_cron")
SYSTEM_CACHE = Path("/var/cache/thoughtkeep")
_TIME_ZONES = Path("/usr/share/zoneinfo")
_PACKAGED_FOLDERS = ("/usr/lib/postgresql/17/bin", "/usr/pgsql-17/bin")


def postgres_binaries(cache_dir: Path) -> Path:
    """The folder that holds the server, unpacked into the cache if the machine has none."""
    if sys.platform != "linux":
        raise CannotStart(
            "The built-in database runs on Linux only: install Docker and run ./install.sh, "
            "or set DATABASE_URL.",
            code="postgres_missing",
        )
    if not _TIME_ZONES.exists():
        raise CannotStart("Install the package tzdata: the built-in database needs its time zones.")
    return _machine_binaries() or _cached_binaries(_reachable_cache(cache_dir.resolve()))


def client_binaries(cache_dir: Path) -> Path:
    """A folder with `pg_dump`, `pg_restore` and `psql` of version 17, for which no extension is needed."""
    for folder in _folders_with("pg_dump", "pg_restore", "psql"):
        if "(PostgreSQL) 17." in run(folder / "pg_dump", "--version"):
            return folder
    return postgres_binaries(cache_dir)


def _folders_with(*programs: str) -> list[Path]:
    folders = map(Path, (*_PACKAGED_FOLDERS, *os.get_exec_path()))
    # Debian's /usr/bin holds only links to a wrapper, which picks a version by rules of its own.
    return [
        folder
        for folder in folders
        if all(os.access(folder / name, os.X_OK) and not (folder / name).is_symlink() for name in programs)
    ]


def _machine_binaries() -> Path | None:
    for folder in _folders_with("postgres", "initdb", "pg_config", "psql"):
        version, share = run(folder / "pg_config", "--version", "--sharedir").splitlines()
        controls = (Path(share, "extension", f"{name}.control") for name in EXTENSIONS)
        if version.startswith("PostgreSQL 17.") and all(control.exists() for control in controls):
            return folder
    return None


def _reachable_cache(cache_dir: Path) -> Path:
    """The cache, unless it is root's private one: the programs are public, so they go where all can run them.

    Postgres finds its own files by their real paths, so no link or descriptor gets it past a closed parent.
    """
    run("mkdir", "-p", cache_dir)
    if os.geteuid() != 0 or server_can_enter(cache_dir):
        return cache_dir
    run("install", "-d", "-m", "755", SYSTEM_CACHE)
    return SYSTEM_CACHE


def _cached_binaries(cache_dir: Path) -> Path:
    root = cache_dir / "postgres-17"
    if not _is_complete(root):
        with (cache_dir / "postgres-17.lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not _is_complete(root):
                log.info("Fetching PostgreSQL 17 into %s. This happens once.", root)
                # In place, since the programs are linked to their own path.
                shutil.rmtree(root, ignore_errors=True)
                debian.unpack_postgres(root, load_settings().debian_mirror or own_mirror())
                (root / "installed-at").write_text(str(root))
    return root / debian.BINARIES


def _is_complete(root: Path) -> bool:
    """Whether unpacking ran to its end, and the folder has not been moved since."""
    marker = root / "installed-at"
    return marker.exists() and marker.read_text() == str(root)
