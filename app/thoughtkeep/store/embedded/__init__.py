"""The private PostgreSQL that Thoughtkeep runs when it is given no DATABASE_URL."""

from thoughtkeep.store.embedded.binaries import client_binaries, postgres_binaries
from thoughtkeep.store.embedded.cluster import Postgres, private_postgres, running_postgres

__all__ = ["Postgres", "client_binaries", "postgres_binaries", "private_postgres", "running_postgres"]
