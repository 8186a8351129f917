"""The cluster in a data folder: its first start, its passwords and its socket."""

import json
import os
import secrets
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from thoughtkeep.core.errors import CannotStart
from thoughtkeep.core.store.embedded.binaries import postgres_binaries
from thoughtkeep.core.store.embedded.lock import only_server, server_state
from thoughtkeep.core.store.embedded.postmaster import (
    CLUSTER_FROM_INSIDE,
    POLL_SECONDS,
    find_postmaster,
    socket_prefix,
    supervised,
)
from thoughtkeep.core.store.embedded.programs import as_server, run, server_account

FIRST_START_SQL = Path(__file__).with_name("first_start.sql")
SETTINGS_CONF = Path(__file__).with_name("settings.conf")

_ROLES = ("postgres", "thoughtkeep_app", "thoughtkeep_admin")
PORT = 5432  # Only part of the socket's name: nothing listens on the network.
_CLUSTER = "postgres"
_PASSWORDS = "passwords.json"
_READY_SECONDS = 120.0
_SHORT_TEMP = Path("/tmp")  # Not TMPDIR, which may be long, or closed to the server's account.
_INITDB_OPTIONS = (
    "--username=postgres",
    "--auth=scram-sha-256",
    "--encoding=UTF8",
    "--locale=C",
    "--locale-provider=builtin",
    "--builtin-locale=C.UTF-8",
    "--data-checksums",
    "--no-sync",  # One sync of the file system follows, in place of a thousand of single files.
)


@dataclass(frozen=True)
class Postgres:
    """How to reach a running private cluster."""

    socket_dir: Path
    passwords: dict[str, str] = field(repr=False)

    @property
    def url(self) -> str:
        """For requests and jobs."""
        return self._url_of("thoughtkeep_app")

    @property
    def admin_url(self) -> str:
        """For migrations and backups."""
        return self._url_of("thoughtkeep_admin")

    @property
    def superuser_url(self) -> str:
        """For an operator's psql. Thoughtkeep itself never uses it once it has started."""
        return self._url_of("postgres")

    def _url_of(self, role: str) -> str:
        socket = f"host={quote(str(self.socket_dir))}&port={PORT}"
        return f"postgresql://{role}:{self.passwords[role]}@/thoughtkeep?{socket}"


@contextmanager
def private_postgres(data_dir: Path, cache_dir: Path, *, briefly: bool = False) -> Iterator[Postgres]:
    """Run the data folder's cluster, making it first if need be, and stop it on the way out."""
    data_dir = data_dir.resolve()
    cluster = data_dir / _CLUSTER
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    (data_dir / "logs").mkdir(mode=0o700, exist_ok=True)
    with only_server(data_dir, briefly=briefly) as lock:
        binaries = postgres_binaries(cache_dir)
        if not has_cluster(data_dir):
            _create(binaries, cluster)
        _hand_over(cluster)
        with _socket_dir(data_dir) as socket_dir:
            postgres = Postgres(socket_dir, _passwords(cluster))
            with supervised(binaries, cluster, socket_dir, data_dir / "logs" / "postgres.log"):
                _prepare(binaries, postgres)
                lock.announce_ready()
                yield postgres


def has_cluster(data_dir: Path) -> bool:
    """Whether a private cluster has been made in this folder."""
    return (data_dir / _CLUSTER).exists()


def running_postgres(data_dir: Path) -> Postgres | None:
    """The cluster that a server runs in this folder, waited for if it is still starting."""
    deadline = time.monotonic() + _READY_SECONDS
    while (state := server_state(data_dir)) != "absent":
        postmaster = find_postmaster(data_dir / _CLUSTER)
        if state == "ready" and postmaster and postmaster.ready:
            return Postgres(postmaster.socket_dir, _passwords(data_dir / _CLUSTER))
        if time.monotonic() > deadline:
            raise CannotStart(
                f"The database in {data_dir} is not up. See logs/postgres.log there.", code="postgres_failed"
            )
        time.sleep(POLL_SECONDS)
    return None


def _create(binaries: Path, cluster: Path) -> None:
    """Make the cluster under another name, so that a half-made one is never taken for the real one."""
    draft = cluster.with_suffix(".new")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    _hand_over(draft)
    passwords = {role: secrets.token_hex(24) for role in _ROLES}
    with tempfile.NamedTemporaryFile("w", dir=_SHORT_TEMP) as password_file:
        os.chown(password_file.name, *server_account())
        print(passwords["postgres"], file=password_file, flush=True)
        initdb = as_server(
            binaries / "initdb",
            f"--pgdata={CLUSTER_FROM_INSIDE}",
            f"--pwfile={password_file.name}",
            *_INITDB_OPTIONS,
        )
        run(*initdb, cwd=draft)
    with (draft / "postgresql.conf").open("a") as conf:
        conf.write(SETTINGS_CONF.read_text())
    (draft / _PASSWORDS).touch(mode=0o600)
    (draft / _PASSWORDS).write_text(json.dumps(passwords))
    os.chown(draft / _PASSWORDS, *server_account())
    run("sync", "--file-system", draft)
    draft.rename(cluster)
    run("sync", cluster.parent)


def _hand_over(cluster: Path) -> None:
    """Postgres insists on a private folder of its own, which one that was copied here may not be."""
    uid, gid = server_account()
    if cluster.stat().st_uid != uid:
        run("chown", "--recursive", f"{uid}:{gid}", cluster)
    cluster.chmod(0o700)


def _passwords(cluster: Path) -> dict[str, str]:
    try:
        return dict(json.loads((cluster / _PASSWORDS).read_text()))
    except (FileNotFoundError, ValueError) as error:
        raise CannotStart(
            f"{cluster} is damaged, or is not Thoughtkeep's: it has no readable {_PASSWORDS}. "
            "Move it aside and run `thoughtkeep backup restore`.",
            code="postgres_failed",
        ) from error


@contextmanager
def _socket_dir(data_dir: Path) -> Iterator[Path]:
    """A private folder for the socket, whose path may be 107 bytes at most, unlike the data folder's."""
    # The prefix names the data folder, so that what a killed server left behind can be found.
    prefix = socket_prefix(data_dir)
    for left_behind in _SHORT_TEMP.glob(f"{prefix}*"):
        shutil.rmtree(left_behind, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix=prefix, dir=_SHORT_TEMP) as folder:
        os.chown(folder, *server_account())
        yield Path(folder)


def _prepare(binaries: Path, postgres: Postgres) -> None:
    """Make the roles, database and extensions. Run at every start, it finishes an interrupted first one."""
    secrets_for_psql = {
        "PGPASSWORD": postgres.passwords["postgres"],
        "THOUGHTKEEP_APP_PASSWORD": postgres.passwords["thoughtkeep_app"],
        "THOUGHTKEEP_ADMIN_PASSWORD": postgres.passwords["thoughtkeep_admin"],
    }
    login = (f"--host={postgres.socket_dir}", "--username=postgres")
    run(binaries / "psql", "--no-psqlrc", *login, f"--file={FIRST_START_SQL}", env=secrets_for_psql)
