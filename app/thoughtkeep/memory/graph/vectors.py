"""The vectors of entities and events, by which they are found by meaning."""

from datetime import timedelta
from typing import Literal
from uuid import UUID

from thoughtkeep.core.errors import Unavailable
from thoughtkeep.core.inference.encoder import Floats
from thoughtkeep.core.jobs.kinds import Job, NotYet
from thoughtkeep.core.jobs.queue import Priority, enqueue
from thoughtkeep.core.llm.embedding import embedder_for
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.index.embed import WAIT_WHILE_MISSING, embed_texts
from thoughtkeep.memory.index.vectors import literal, model_key

Table = Literal["entity", "event"]

_TABLES: tuple[Table, ...] = ("entity", "event")
WAIT_WHILE_LOCKED = timedelta(seconds=2)


async def queue_unembedded(tenant: Tenant, _: list[UUID]) -> None:
    """Queue the labels that have no vector of the present model. A trigger queues those that are written."""
    for table in _TABLES:
        async with tenant.transaction() as db:
            ids = await db.column(
                f"SELECT id FROM {table} EXCEPT SELECT {table}_id FROM {table}_vector WHERE model = :model",
                model=model_key(tenant),
            )
            await enqueue(db, Job.EMBED_DERIVED, ids, priority=Priority.BULK)


async def embed_derived(tenant: Tenant, ids: list[UUID]) -> None:
    """Embed the labels of these entities and events, where that is still to be done."""
    for table in _TABLES:
        await _embed(tenant, table, ids)


async def query_vector(tenant: Tenant, query: str) -> Floats:
    """Embed a search for entities or events."""
    embedder = embedder_for(tenant)
    if embedder is None:
        raise Unavailable("The embedding model has not loaded. List without `query`, or see /api/status.")
    return tenant.keys.rotate((await embedder.query(query)).vector)


async def _embed(tenant: Tenant, table: Table, ids: list[UUID]) -> None:
    async with tenant.transaction() as db:
        rows = await db.all(
            f"""
            SELECT own.* FROM unnest(:ids::uuid[]) asked (id),
                LATERAL (SELECT id, label FROM {table} WHERE id = asked.id OFFSET 0) own
            WHERE NOT EXISTS (
                SELECT FROM {table}_vector WHERE {table}_id = own.id AND model = :model OFFSET 0)
            """,
            ids=ids,
            model=model_key(tenant),
        )
    if not rows:
        return
    vectors = await embed_texts(
        tenant, [tenant.keys.unseal(row.label, f"{table}.label", row.id) for row in rows]
    )
    if vectors is None:
        raise NotYet(WAIT_WHILE_MISSING)
    model = model_key(tenant)
    async with tenant.transaction() as db:
        # Waiting for a row while holding others could deadlock with a merge or a purge, so it is tried later.
        wanted = [row.id for row in rows]
        held = await db.column(
            f"SELECT id FROM {table} WHERE id = ANY(:ids) FOR SHARE SKIP LOCKED", ids=wanted
        )
        busy = list(set(wanted).difference(held))
        await enqueue(db, Job.EMBED_DERIVED, busy, priority=Priority.BULK, delay=WAIT_WHILE_LOCKED)
        # A row that was relabelled gets no vector of its old label.
        await db.run_many(
            f"""
            INSERT INTO {table}_vector ({table}_id, model, embedding)
            SELECT id, :model, :embedding FROM {table} WHERE id = :id AND label = :label
            ON CONFLICT (user_id, {table}_id) DO UPDATE
            SET model = excluded.model, embedding = excluded.embedding
            """,
            [
                {"id": row.id, "label": row.label, "model": model, "embedding": literal(vector)}
                for row, vector in zip(rows, vectors, strict=True)
                if row.id not in busy
            ],
        )
