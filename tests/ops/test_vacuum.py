"""A vector index is never vacuumed during an insert, which pgvector before 0.8.4 does not survive."""

import numpy as np
import pytest

from tests.ops.stores import ask, new_tenant, opened, remember
from tests.users import until
from thoughtkeep.core.jobs.kinds import NotYet
from thoughtkeep.memory.index import vectors
from thoughtkeep.memory.index.sketches import Sketch
from thoughtkeep.server.app import create_worker

WAITING = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"


async def test_only_the_job_cleans_the_index_and_it_takes_turns_with_writers(new_cluster):
    settings = new_cluster()
    async with opened(settings) as runtime:
        tenant = await new_tenant(runtime)
        thought = await remember(tenant, "A long text")
        await ask(settings, "DELETE FROM job")
        drawn = np.random.default_rng(0).random((vectors.INDEX_FROM, 8), np.float32)
        sketch = Sketch(1, 0, 0, 0, False, 0, b"", b"")
        passages = [vectors.Passage(thought.id, number, each, sketch) for number, each in enumerate(drawn)]

        async def store(passages):
            async with tenant.transaction() as db:
                await vectors.store_passages(db, tenant, passages)

        async def dead():
            await ask(settings, "ANALYZE passage")
            return await ask(settings, "SELECT pg_stat_get_dead_tuples('passage'::regclass)")

        await store(passages)
        await vectors.ensure_index(tenant, vectors.passages_of(tenant))
        await store(passages[:10])
        await ask(settings, "VACUUM passage")
        assert await dead() >= len(passages)

        tick = await ask(settings, "SELECT command FROM cron.job WHERE jobname LIKE '%vacuum'")
        async with create_worker(runtime).running():
            async with tenant.transaction() as db:
                await vectors.insert_vectors(db, "passage", [])
                await ask(settings, tick)
                await until(lambda: ask(settings, WAITING))
                with pytest.raises(NotYet):
                    await store(passages[:5])
            await until(lambda: ask(settings, "SELECT count(*) = 0 FROM job WHERE kind = 'vacuum_vectors'"))
        assert await dead() < 50
        await store(passages[:5])
