"""Vacuuming the tables of vectors while nothing is added to them.

Before pgvector 0.8.4, an insert during a vacuum can leave an HNSW index pointing at a vector that is gone,
and Debian 13 has 0.8.0. So autovacuum leaves these indexes alone, and a job takes turns with writers.
"""

from collections.abc import Mapping, Sequence
from typing import Literal

import asyncpg

from thoughtkeep.core.jobs.kinds import NotYet
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.store.database import Db, direct_connection

Table = Literal["passage", "gist"]

TURN = "hashtextextended('thoughtkeep.vacuum.' || {}, 0)"
# A new index would wait for the table until the job ends, and every writer would queue behind it.
UPKEEP = "hashtextextended('thoughtkeep.vacuum', 0)"
WAIT_FOR_VACUUM = 5


async def insert_vectors(db: Db, table: Table, rows: Sequence[Mapping[str, object]]) -> None:
    """The only way into such a table. It does not wait, since the caller holds locks that an edit needs."""
    if not await db.value(f"SELECT pg_try_advisory_xact_lock_shared({TURN.format(':table')})", table=table):
        raise NotYet(WAIT_FOR_VACUUM)
    await db.insert_many(table, rows)


async def vacuum_vectors(runtime: Runtime) -> None:
    """Vacuum each table that autovacuum would, by its default threshold."""
    async with direct_connection(runtime.admin_url) as admin:
        due = await admin.fetchval(
            """
            SELECT ARRAY(SELECT relname FROM pg_stat_user_tables WHERE n_dead_tup > 50 + n_live_tup / 5
                         AND relid IN ('passage'::regclass, 'gist'::regclass))
            """
        )
        for table in due:
            await admin.execute(f"SELECT pg_advisory_lock({UPKEEP})")
            await _rebuild_indexes(admin, table)
            # The lock is the connection's, so it lasts as long as the vacuum does, even if this process dies.
            await admin.execute(f"SELECT pg_advisory_lock({TURN.format('$1')})", table)
            await admin.execute(f"VACUUM (INDEX_CLEANUP ON) {table}")
            await admin.execute("SELECT pg_advisory_unlock_all()")


async def _rebuild_indexes(admin: asyncpg.Connection, table: str) -> None:
    """Writers go on meanwhile. A vacuum's repair of the graphs is as slow, and would hold them all up."""
    # Before pgvector 0.8.2, a parallel build can overflow a buffer.
    await admin.execute("SET max_parallel_maintenance_workers = 0")
    indexes = await admin.fetch(
        "SELECT indexrelid::regclass::text, indisvalid FROM pg_index"
        " WHERE indrelid = $1::text::regclass AND indpred IS NOT NULL ORDER BY indisvalid",
        table,
    )
    for name, valid in indexes:
        # A rebuild that was cut off leaves an invalid copy.
        await admin.execute(f"{'REINDEX' if valid else 'DROP'} INDEX CONCURRENTLY {name}")
