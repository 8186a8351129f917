"""Stores too large to embed in a test, so their vectors are drawn at random."""

from uuid import uuid4

import numpy as np
import pytest

from thoughtkeep.core.inference.encoder import unit
from thoughtkeep.memory.capture.write import capture_many
from thoughtkeep.memory.index import vectors
from thoughtkeep.memory.index.sketches import Sketch
from thoughtkeep.memory.recall import keywords
from thoughtkeep.memory.recall.bounds import find_scope
from thoughtkeep.memory.recall.meaning import search_vectors
from thoughtkeep.memory.recall.schemas import Query
from thoughtkeep.memory.thoughts.schemas import Draft

SIZE = 32
CENTRE = unit(np.ones(SIZE, np.float32))


@pytest.fixture(autouse=True)
def no_jobs(monkeypatch):
    async def ignore(*_, **__):
        pass

    monkeypatch.setattr("thoughtkeep.memory.capture.store.enqueue", ignore)


async def fill(tenant, texts, around=CENTRE, passages=1, **fields):
    ids = [each.thought.id for each in await capture_many(tenant, [Draft(text=t, **fields) for t in texts])]
    noise = np.random.default_rng(0).normal(0, 0.05, (len(ids), passages, SIZE)).astype(np.float32)
    sketch = Sketch(1, 0, 0, 0, False, 0, b"", b"")
    rows = [
        vectors.Passage(thought_id, number, vector, sketch)
        for thought_id, own in zip(ids, unit(around + noise), strict=True)
        for number, vector in enumerate(own)
    ]
    async with tenant.transaction() as db:
        await vectors.store_passages(db, tenant, rows)
    await vectors.ensure_index(tenant, vectors.passages_of(tenant))
    return ids


async def nearest(tenant, indexed=None, **fields):
    async with tenant.transaction() as db:
        scope = await find_scope(db, tenant, Query(query="x", **fields))
        indexed = await vectors.has_index(db, vectors.passages_of(tenant)) if indexed is None else indexed
        return await search_vectors(
            db, tenant, vectors.passages_of(tenant), CENTRE, scope, 10, indexed=indexed
        )


async def test_a_large_tenant_gets_an_index_that_hides_nothing_from_others(user, other_user, admin_db):
    large, small = user.tenant, other_user.tenant
    many = await fill(large, [f"close {n}" for n in range(250)], passages=vectors.INDEX_FROM // 250)
    aside = await fill(large, [f"aside {n}" for n in range(10)], -CENTRE, space="aside")
    far = await fill(small, [f"far {n}" for n in range(10)], -CENTRE)
    for _ in range(7):  # Enough for Postgres to settle on a cached plan.
        found = await nearest(large)
    assert len(set(found) & set(await nearest(large, indexed=False))) >= 9
    assert set(await nearest(small)) == set(far)
    assert set(await nearest(large, space="aside")) == set(aside)

    async with large.transaction() as db:
        name = await db.value("SELECT vector_index_name(current_tenant(), :m)", m=vectors.model_key(large))
        scans = "SELECT pg_stat_get_xact_numscans(to_regclass(:name))"
        before = await db.value(scans, name=name)
        neighbours = (await vectors.nearest_thoughts(db, large, [many[0], uuid4()], 5))[many[0]]
        assert await db.value(scans, name=name) > before
        await db.run("DELETE FROM thought")
    assert len({each.id for each in neighbours} & set(many[1:])) == 5
    await admin_db.execute("CALL drop_empty_vector_indexes()")
    assert await admin_db.fetchval("SELECT to_regclass($1)", name) is None


async def test_common_terms_are_estimated_and_still_found(user, monkeypatch):
    monkeypatch.setattr(keywords, "POSTING_BUDGET", 100)
    tenant = user.tenant
    await fill(tenant, ["common"] * 400 + ["other"] * 400)
    (rare,) = await fill(tenant, ["rare common"])
    await fill(tenant, ["elsewhere"], space="aside")
    async with tenant.transaction() as db:
        scope = await find_scope(db, tenant, Query(query="x"))
        both, absent, aside = [
            await keywords.search_keywords(db, tenant, text, scope, 5)
            for text in ("common rare", "common absent", "common elsewhere")
        ]
    assert both.hits[0] == rare
    assert 0.3 < both.idfs[0] < 1.1 < 5 < both.idfs[1]
    assert len(absent.hits) == len(aside.hits) == 5
