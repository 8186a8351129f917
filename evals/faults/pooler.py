"""PgBouncer in transaction mode, in front of a private cluster."""

import os
import shutil
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from evals.measure import wait_until
from evals.server import free_port
from thoughtkeep.core.store.embedded import Postgres
from thoughtkeep.core.store.embedded.programs import server_account

_INI = """
[databases]
thoughtkeep = host={folder} pool_size={connections}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
pool_mode = transaction
auth_type = scram-sha-256
auth_file = {folder}/users.txt
"""


@contextmanager
def pgbouncer(postgres: Postgres, connections: int) -> Iterator[str]:
    """Gives the URL through it. It refuses root, so it runs as Postgres does, and from the same folder."""
    folder, port, password = postgres.socket_dir, free_port(), postgres.passwords["thoughtkeep_app"]
    (folder / "users.txt").write_text(f'"thoughtkeep_app" "{password}"\n')
    (folder / "pgbouncer.ini").write_text(_INI.format(folder=folder, port=port, connections=connections))
    installed = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    if installed is None:
        raise RuntimeError("PgBouncer is missing. Install Debian's package `pgbouncer`.")
    command = [shutil.copy(installed, folder), "--quiet", str(folder / "pgbouncer.ini")]
    with subprocess.Popen(command, user=server_account()[0]) as pooler:
        try:
            wait_until(lambda: _listening(port), "PgBouncer", 60)
            yield f"postgresql://thoughtkeep_app:{password}@127.0.0.1:{port}/thoughtkeep"
        finally:
            pooler.kill()


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
