"""Passages' vectors: storing them, and finding the nearest. All vectors here are already rotated."""

import hashlib
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from uuid import UUID

import numpy as np
from pgvector import HalfVector

from thoughtkeep.core.inference.encoder import Floats
from thoughtkeep.core.llm.embedding import embedding_name
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.index import sketches
from thoughtkeep.memory.index.sketches import Sketch
from thoughtkeep.memory.index.vacuum import UPKEEP, Table, insert_vectors

# Raise this whenever a text would give other passages or sketches: all are then made again.
RECIPE = 2
# Up to here an exact scan takes about as long as an index, and building one takes a second or two.
INDEX_FROM = 2_000
# The passages that a search ranks before any filter, and the breadth of its walk through an index.
NEAREST_PASSAGES = 120
INDEX_BREADTH = 240


@dataclass(frozen=True, slots=True)
class Passage:
    thought_id: UUID
    number: int
    vector: Floats
    sketch: Sketch
    section: int = 0
    """Of the thought's file, or 0 for its own text."""


@dataclass(frozen=True, slots=True)
class Neighbour:
    id: UUID
    similarity: float


@dataclass(frozen=True, slots=True)
class VectorSet:
    """The vectors in one table that were made in one way."""

    table: Table
    model: int


def passages_of(tenant: Tenant) -> VectorSet:
    return VectorSet("passage", model_key(tenant))


def model_key(tenant: Tenant) -> int:
    """Name the way in which the tenant's vectors are now made. Those under another key are stale."""
    recipe = f"{embedding_name(tenant)}\0{tenant.language}\0{tenant.settings.compression}\0{RECIPE}"
    return int.from_bytes(hashlib.sha256(recipe.encode()).digest()[:7], "big")


def literal(vector: Floats) -> HalfVector:
    """A vector as a parameter for a `halfvec`."""
    return HalfVector(vector)


async def store_passages(db: Db, tenant: Tenant, passages: Sequence[Passage]) -> None:
    """Replace the passages of the texts and the sections that these belong to."""
    await db.run(
        "DELETE FROM passage WHERE thought_id = ANY(:ids) AND section = ANY(:sections)",
        ids=list({each.thought_id for each in passages}),
        sections=list({each.section for each in passages}),
    )
    model = model_key(tenant)
    rows = [
        {
            "thought_id": each.thought_id,
            "model": model,
            "number": each.number,
            "section": each.section,
            "embedding": literal(each.vector),
            "sketch": tenant.keys.seal_bytes(each.sketch.pack(), sketches.SEALED_AS, each.thought_id),
        }
        for each in passages
    ]
    await insert_vectors(db, "passage", rows)


async def ensure_index(tenant: Tenant, vectors: VectorSet) -> None:
    """Give the tenant an HNSW index, if it has grown large enough for one, and no vacuum is under way."""
    async with tenant.transaction() as db:
        await db.run(
            "SELECT ensure_vector_index(:table::text::regclass, :model, :rows)"
            f" WHERE pg_try_advisory_xact_lock_shared({UPKEEP})",
            table=vectors.table,
            model=vectors.model,
            rows=INDEX_FROM,
        )


async def has_index(db: Db, vectors: VectorSet) -> bool:
    sql = "SELECT to_regclass(vector_index_name(current_tenant(), :model)) IS NOT NULL"
    return bool(await db.value(sql, model=vectors.model))


@asynccontextmanager
async def nearest_passages(
    db: Db, tenant: Tenant, vectors: VectorSet, vector_sql: str, size: int, *, indexed: bool
) -> AsyncIterator[str]:
    """Give a subquery for the `thought_id` and `similarity` of the passages nearest a vector, best first.

    The planner is never left to choose between an index and a scan. The two have different texts, since a
    cached plan for one tenant's index would find nothing for another.
    """
    table, model = vectors.table, vectors.model
    if not indexed:
        yield (
            f"SELECT thought_id, -(embedding <#> {vector_sql}) AS similarity FROM {table}"
            f" WHERE model = {model} ORDER BY similarity DESC LIMIT {NEAREST_PASSAGES}"
        )
        return
    distance = f"embedding::halfvec({size}) <#> ({vector_sql})::halfvec({size})"
    await db.run(
        "SELECT set_config('enable_sort', 'off', true), set_config('jit', 'off', true),"
        f" set_config('hnsw.ef_search', '{INDEX_BREADTH}', true)"
    )
    yield (
        f"SELECT thought_id, -({distance}) AS similarity FROM {table}"
        f" WHERE user_id = '{tenant.id}' AND model = {model} ORDER BY {distance} LIMIT {NEAREST_PASSAGES}"
    )
    await db.run("SELECT set_config('enable_sort', 'on', true)")


async def load_vectors(db: Db, tenant: Tenant, thought_ids: Sequence[UUID]) -> dict[UUID, Floats]:
    """The vector of each thought's opening passage, for those that have one."""
    rows = await db.all(
        "SELECT thought_id, embedding FROM passage"
        " WHERE thought_id = ANY(:ids) AND number = 0 AND model = :model",
        ids=list(thought_ids),
        model=model_key(tenant),
    )
    return {row.thought_id: row.embedding.to_numpy().astype(np.float32) for row in rows}


async def nearest_thoughts(
    db: Db, tenant: Tenant, thought_ids: Sequence[UUID], limit: int = 10
) -> dict[UUID, list[Neighbour]]:
    """For each thought that has a vector, the closest other live thoughts of its space, best first."""
    vectors = await load_vectors(db, tenant, thought_ids)
    if not vectors:
        return {}
    size, passages = len(next(iter(vectors.values()))), passages_of(tenant)
    async with nearest_passages(
        db, tenant, passages, "own.embedding", size, indexed=await has_index(db, passages)
    ) as nearest:
        rows = await db.all(
            f"""
            SELECT wanted.id, near.thought_id, near.similarity
            FROM unnest(:ids::uuid[]) wanted (id),
                LATERAL (SELECT space_id FROM thought WHERE id = wanted.id OFFSET 0) home,
                LATERAL (SELECT * FROM passage WHERE thought_id = wanted.id AND number = 0 OFFSET 0) own,
                LATERAL (
                    SELECT ranked.* FROM ({nearest}) ranked,
                        LATERAL (SELECT * FROM live_thought WHERE id = ranked.thought_id OFFSET 0) other
                    WHERE ranked.thought_id <> wanted.id AND other.space_id = home.space_id LIMIT :passages
                ) near
            """,
            ids=list(vectors),
            passages=2 * limit,  # A long thought can take several places.
        )
    found: dict[UUID, dict[UUID, float]] = {thought_id: {} for thought_id in vectors}
    for row in sorted(rows, key=lambda row: -row.similarity):
        found[row.id].setdefault(row.thought_id, row.similarity)
    return {own: [Neighbour(*each) for each in near.items()][:limit] for own, near in found.items()}
