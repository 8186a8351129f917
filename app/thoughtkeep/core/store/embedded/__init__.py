"""The private PostgreSQL that Thoughtkeep runs when it is given no DATABASE_URL."""

from thoughtkeep.core.store.embedded.binaries import EXTENSIONS, client_binaries, postgres_binaries
from thoughtkeep.core.store.embedded.cluster import (
    FIRST_START_SQL,
    Postgres,
    has_cluster,
    private_postgres,
    running_postgres,
)

__all__ = [
    "EXTENSIONS",
    "FIRST_START_SQL",
    "Postgres",
    "client_binaries",
    "has_cluster",
    "postgres_binaries",
    "private_postgres",
    "running_postgres",
]
