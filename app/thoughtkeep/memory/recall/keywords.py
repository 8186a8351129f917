"""The keyword channel: BM25 over blind postings."""

from dataclasses import dataclass
from uuid import UUID

from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.language.words import analyse
from thoughtkeep.memory.index.terms import blind_term
from thoughtkeep.memory.recall.bounds import Scope

K1 = 1.2
B = 0.75
MOST_TERMS = 128
# Counts are exact up to here, and within about 6% beyond.
SAMPLE = 256
# Terms are read rarest first, until this many postings are spent. Commoner ones only score candidates.
POSTING_BUDGET = 3_000


@dataclass(frozen=True, slots=True)
class Keywords:
    """A query's distinct terms with their blind keys and IDFs, and the thoughts that match them best."""

    terms: list[str]
    keys: list[int]
    idfs: list[float]
    mean_length: float
    hits: list[UUID]


def _count(rows: str) -> str:
    """SQL for the number of rows. Ids are uniform, so the SAMPLE-th smallest tells how dense they lie."""
    share = "(('x' || left(thought_id::text, 8))::bit(32)::bigint + 1) / 2 ^ 32"
    return (
        f"coalesce((SELECT {SAMPLE} / ({share}) FROM"
        f" (SELECT thought_id FROM {rows} ORDER BY thought_id OFFSET {SAMPLE - 1} LIMIT 1) last),"
        f" (SELECT count(*) FROM {rows}))"
    )


_SEARCH = f"""
WITH store AS MATERIALIZED (
    SELECT {_count("document")} AS size,
        (SELECT greatest(avg(length), 1)::float8
         FROM (SELECT length FROM document ORDER BY thought_id LIMIT {SAMPLE}) sample) AS mean_length
), counted AS MATERIALIZED (
    SELECT place, term, {_count("posting WHERE posting.term = asked.term")} AS uses
    FROM unnest(:terms::bigint[]) WITH ORDINALITY asked (term, place)
), weighed AS (
    SELECT place, term, uses, ln(1 + (greatest(size - uses, 0) + 0.5) / (uses + 0.5)) AS idf, mean_length,
        sum(uses) OVER (ORDER BY uses, place) AS spent
    FROM counted, store
), ranked AS (
    SELECT thought_id, sum(idf * count / (count + {K1}::float8 * ({1 - B}::float8
                                          + {B}::float8 * length / mean_length))) AS score
    FROM weighed,
    LATERAL (SELECT thought_id, count, length FROM posting WHERE term = weighed.term OFFSET 0) used
    WHERE spent <= :budget OR spent = uses
    GROUP BY thought_id ORDER BY score DESC
)
SELECT (SELECT mean_length FROM store), ARRAY(SELECT idf FROM weighed ORDER BY place) AS idfs,
    (SELECT max(spent) > :budget FROM weighed) AS partial,
    ARRAY(SELECT thought_id FROM ranked,
              LATERAL (SELECT FROM thought t WHERE t.id = thought_id AND {{scope}} OFFSET 0) allowed
          LIMIT :limit) AS hits
"""


async def search_keywords(db: Db, tenant: Tenant, text: str, scope: Scope, limit: int) -> Keywords:
    """Weigh the terms of a query, and find the best `limit` thoughts by them."""
    terms = list(dict.fromkeys(analyse(text, tenant.language)))[:MOST_TERMS]
    if not terms:
        return Keywords([], [], [], 1.0, [])
    keys = [blind_term(tenant, term) for term in terms]
    sql = _SEARCH.format(scope=scope.sql)
    found = await db.one(sql, terms=keys, budget=POSTING_BUDGET, limit=limit, **scope.values)
    if found.partial and not found.hits:  # The rare terms occur only outside the scope.
        found = await db.one(sql, terms=keys, budget=float("inf"), limit=limit, **scope.values)
    return Keywords(terms, keys, found.idfs, found.mean_length, found.hits)
