"""The vector channel: a query is embedded once, and the nearest passages name their thoughts."""

import asyncio
from dataclasses import dataclass, replace
from uuid import UUID

import numpy as np

from thoughtkeep.core.inference.encoder import Floats, unit
from thoughtkeep.core.inference.gist import Gist
from thoughtkeep.core.llm.embedding import TenantEmbedder
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.index.baseline import baseline_of
from thoughtkeep.memory.index.sketches import word_vectors
from thoughtkeep.memory.index.vectors import VectorSet, literal, nearest_passages
from thoughtkeep.memory.recall.bounds import Scope


def best_similarity(table: str) -> str:
    """SQL for the cosine between `:vector` and the closest of the thought `t`'s vectors in a table."""
    return (
        f"SELECT max(-(embedding <#> :vector::halfvec)) AS similarity FROM {table}"
        " WHERE thought_id = t.id AND model = :model"
    )


@dataclass(frozen=True, slots=True)
class Meaning:
    """An embedded query. The first three are rotated."""

    vector: Floats
    direction: Floats
    """The way in which it differs from queries in general, at unit length."""
    centre: Floats
    """The mean of passages in general."""
    terms: list[str]
    words: Floats | None
    """A unit vector for each of `terms`, measured from the background. A remote model gives none."""


async def embed_query(tenant: Tenant, embedder: TenantEmbedder, text: str) -> Meaning:
    baseline = await baseline_of(embedder)
    embedding = await embedder.query(text, tokens=True)
    direction = unit(embedding.vector - baseline.queries.text)
    vector, direction, centre = tenant.keys.rotate(
        np.stack([embedding.vector, direction, baseline.passages.text])
    )
    if embedding.tokens is None or baseline.queries.word is None:
        return Meaning(vector, direction, centre, [], None)
    terms, words = word_vectors(text, embedding.tokens, tenant.language)
    return Meaning(vector, direction, centre, terms, unit(words - baseline.queries.word))


async def gist_of_query(tenant: Tenant, text: str) -> Gist | None:
    """What the gist model makes of a query, with its vector rotated. None while there is no model."""
    if (model := tenant.runtime.models.gist_model(tenant.language)) is None:
        return None
    gist = await asyncio.to_thread(model.of_question, text)
    return replace(gist, vector=tenant.keys.rotate(gist.vector))


async def search_vectors(
    db: Db,
    tenant: Tenant,
    vectors: VectorSet,
    vector: Floats,
    scope: Scope,
    limit: int,
    *,
    indexed: bool,
    extra: int = 0,
) -> list[UUID]:
    """The `limit` thoughts in scope that lie nearest a vector, best first, and up to `extra` more."""
    async with nearest_passages(
        db, tenant, vectors, ":vector::halfvec", len(vector), indexed=indexed
    ) as nearest:
        rows = await db.all(
            f"""
            SELECT thought_id, similarity FROM (
                SELECT thought_id, max(similarity) AS similarity FROM ({nearest}) nearest
                GROUP BY thought_id ORDER BY similarity DESC
            ) ranked, LATERAL (SELECT FROM thought t WHERE t.id = thought_id AND {scope.sql} OFFSET 0) allowed
            LIMIT :limit
            """,
            vector=literal(vector),
            limit=limit + extra,
            **scope.values,
        )
    if len(rows) < limit:  # The filters took most of the nearest, so start from the filters instead.
        rows = await db.all(
            f"""
            SELECT t.id AS thought_id, similarity FROM thought t,
                LATERAL ({best_similarity(vectors.table)}) best
            WHERE {scope.sql} AND similarity IS NOT NULL ORDER BY similarity DESC LIMIT :limit
            """,
            vector=literal(vector),
            model=vectors.model,
            limit=limit + extra,
            **scope.values,
        )
    return [row.thought_id for row in rows]
