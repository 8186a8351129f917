"""A vector index is never vacuumed during an insert, which pgvector before 0.8.4 does not survive."""

from contextlib import asynccontextmanager

import asyncpg
import numpy as np
import pytest

from tests.ops.stores import ask, new_tenant, opened, remember
from tests.users import until
from thoughtkeep.core.jobs.kinds import NotYet
from thoughtkeep.core.store.database import direct_connection
from thoughtkeep.memory.index import vectors
from thoughtkeep.memory.index.sketches import Sketch
from thoughtkeep.server.app import create_worker

WAITING = "SELECT count(*) FROM pg_locks WHERE locktype = '{}' AND NOT granted"
INDEXES = "SELECT ARRAY(SELECT indexrelid FROM pg_stat_user_indexes WHERE indexrelname ~ '^passage_.{32}_')"


@asynccontextmanager
async def old_reader(runtime):
    """Holds a rebuild of an index at its last step, as a backup does."""
    async with (
        direct_connection(runtime.admin_url) as reader,
        reader.transaction(isolation="repeatable_read"),
    ):
        await reader.execute("SELECT")
        yield


async def test_only_the_job_cleans_the_index_and_writers_wait_only_for_its_vacuum(new_cluster):
    settings = new_cluster()
    async with opened(settings) as runtime:
        tenant, other = await new_tenant(runtime), await new_tenant(runtime)
        thoughts = {each.id: await remember(each, "A long text") for each in (tenant, other)}
        await ask(settings, "DELETE FROM job")
        drawn = np.random.default_rng(0).random((vectors.INDEX_FROM, 8), np.float32)
        sketch = Sketch(1, 0, 0, 0, False, 0, b"", b"")

        async def store(owner, count):
            passages = [vectors.Passage(thoughts[owner.id].id, n, drawn[n], sketch) for n in range(count)]
            async with owner.transaction() as db:
                await vectors.store_passages(db, owner, passages)
            await vectors.ensure_index(owner, vectors.passages_of(owner))

        async def dead():
            await ask(settings, "ANALYZE passage")
            return await ask(settings, "SELECT pg_stat_get_dead_tuples('passage'::regclass)")

        await store(tenant, len(drawn))
        await store(tenant, 10)
        await ask(settings, "VACUUM passage")
        assert await dead() >= len(drawn)

        [first] = await ask(settings, INDEXES)
        async with old_reader(runtime), direct_connection(runtime.admin_url) as cut_off:
            name = await cut_off.fetchval("SELECT $1::oid::regclass::text", first)
            await cut_off.execute("SET lock_timeout = 10")
            with pytest.raises(asyncpg.LockNotAvailableError):
                await cut_off.execute(f"REINDEX INDEX CONCURRENTLY {name}")
        left = await ask(settings, INDEXES)
        assert len(left) == 2

        tick = await ask(settings, "SELECT command FROM cron.job WHERE jobname LIKE '%vacuum'")
        async with create_worker(runtime).running():
            async with direct_connection(runtime.admin_url) as writer:
                turn = "hashtextextended('thoughtkeep.vacuum.passage', 0)"
                await writer.execute(f"SELECT pg_advisory_lock_shared({turn})")
                async with old_reader(runtime):
                    await ask(settings, tick)
                    await until(lambda: ask(settings, WAITING.format("virtualxid")))
                    await store(other, len(drawn))
                await until(lambda: ask(settings, WAITING.format("advisory")))
                with pytest.raises(NotYet):
                    await store(tenant, 5)
            await until(lambda: ask(settings, "SELECT count(*) = 0 FROM job WHERE kind = 'vacuum_vectors'"))
        assert await dead() < 50
        [rebuilt] = await ask(settings, INDEXES)
        assert rebuilt not in left
        await store(other, len(drawn))
        assert len(await ask(settings, INDEXES)) == 2
