"""The vector channel: a query is embedded once, and the nearest passages name their thoughts."""

from dataclasses import dataclass
from uuid import UUID

import numpy as np

from thoughtkeep.core.inference.encoder import Floats, unit
from thoughtkeep.core.llm.embedding import TenantEmbedder
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.index.baseline import baseline_of
from thoughtkeep.memory.index.sketches import word_vectors
from thoughtkeep.memory.index.vectors import literal, model_key, nearest_passages
from thoughtkeep.memory.recall.bounds import Scope

BEST_SIMILARITY = (
    "SELECT max(-(embedding <#> :vector::halfvec)) AS similarity FROM passage"
    " WHERE thought_id = t.id AND model = :model"
)
"""SQL for the cosine between `:vector` and the closest passage of the thought `t`."""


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


async def search_vectors(
    db: Db, tenant: Tenant, vector: Floats, scope: Scope, limit: int, *, indexed: bool
) -> list[UUID]:
    """The `limit` thoughts in scope that lie nearest a vector, best first."""
    async with nearest_passages(db, tenant, ":vector::halfvec", len(vector), indexed=indexed) as nearest:
        rows = await db.all(
            f"""
            SELECT thought_id, similarity FROM (
                SELECT thought_id, max(similarity) AS similarity FROM ({nearest}) nearest
                GROUP BY thought_id ORDER BY similarity DESC
            ) ranked, LATERAL (SELECT FROM thought t WHERE t.id = thought_id AND {scope.sql} OFFSET 0) allowed
            LIMIT :limit
            """,
            vector=literal(vector),
            limit=limit,
            **scope.values,
        )
    if len(rows) < limit:  # The filters took most of the nearest, so start from the filters instead.
        rows = await db.all(
            f"""
            SELECT t.id AS thought_id, similarity FROM thought t, LATERAL ({BEST_SIMILARITY}) best
            WHERE {scope.sql} AND similarity IS NOT NULL ORDER BY similarity DESC LIMIT :limit
            """,
            vector=literal(vector),
            model=model_key(tenant),
            limit=limit,
            **scope.values,
        )
    return [row.thought_id for row in rows]
