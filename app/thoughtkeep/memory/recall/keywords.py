"""The keyword channel: BM25 over blind postings."""

import math
from dataclasses import dataclass, field
from itertools import islice
from uuid import UUID

from thoughtkeep.core.inference.models import ENGLISH
from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.language.spelling import COMPOUNDING, as_typed, spellings
from thoughtkeep.language.words import analyse
from thoughtkeep.memory.index.terms import blind_term
from thoughtkeep.memory.index.vocabulary import Near, near_words
from thoughtkeep.memory.recall.bounds import Scope

K1 = 1.2
B = 0.75
MOST_TERMS = 128
MOST_WIDENED = 8  # Near words are looked for only for this many of them.
TERSE = 2  # A query of so few terms is no sentence.
# Counts are exact up to here, and within about 6% beyond.
SAMPLE = 256
# Terms are read rarest first, until this many postings are spent. Commoner ones only score candidates.
POSTING_BUDGET = 3_000


@dataclass(frozen=True, slots=True)
class Keywords:
    """A query's distinct terms with their blind keys and IDFs, and the thoughts that match them best."""

    terms: list[str]
    keys: list[dict[int, float]]
    """For each term its own key, which is worth 1, and the keys of near words, which are worth less."""
    idfs: list[float]
    mean_length: float
    hits: list[UUID]
    written: list[str]
    """For each term what to look for in a text: itself, or the nearest word if the store lacks it."""
    meant: dict[str, str] = field(default_factory=dict)
    """For each unknown term of a terse English query, the one word in scope that it can stand for."""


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
    SELECT place, term, worth, ceiling, {_count("posting WHERE posting.term = asked.term")} AS uses
    FROM unnest(:terms::bigint[], :worths::float8[], :ceilings::float8[])
        WITH ORDINALITY asked (term, worth, ceiling, place)
), weighed AS (
    SELECT place, term, worth, uses, mean_length,
        least(ceiling, ln(1 + (greatest(size - uses, 0) + 0.5) / (uses + 0.5))) AS idf,
        sum(uses) OVER (ORDER BY uses, place) AS spent
    FROM counted, store
), ranked AS (
    SELECT thought_id, sum(worth * idf * count / (count + {K1}::float8 * ({1 - B}::float8
                                          + {B}::float8 * length / mean_length))) AS score
    FROM weighed,
    LATERAL (SELECT thought_id, count, length FROM posting WHERE term = weighed.term OFFSET 0) used
    WHERE spent <= :budget OR spent = uses
    GROUP BY thought_id ORDER BY score DESC
)
SELECT (SELECT mean_length FROM store), ARRAY(SELECT idf FROM weighed ORDER BY place) AS idfs,
    ARRAY(SELECT uses FROM weighed ORDER BY place) AS uses,
    (SELECT max(spent) > :budget FROM weighed) AS partial,
    ARRAY(SELECT thought_id FROM ranked,
              LATERAL (SELECT FROM thought t WHERE t.id = thought_id AND {{scope}} OFFSET 0) allowed
          LIMIT :limit) AS hits
"""


async def search_keywords(db: Db, tenant: Tenant, text: str, scope: Scope, limit: int) -> Keywords:
    """Weigh the terms of a query, and find the best `limit` thoughts by them and by words near them."""
    analysed = await tenant.runtime.in_background_if_long(text, analyse, text, tenant.language)
    terms = list(dict.fromkeys(analysed))[:MOST_TERMS]
    if not terms:
        return Keywords([], [], [], 1.0, [], [])
    keys = [{blind_term(tenant, term): 1.0} for term in terms]
    found = await _search(db, keys, [math.inf] * len(keys), scope, limit)
    # With no hit at all, even a term that is in the store is only in the trash or in another space.
    known = {term for term, uses in zip(terms, found.uses, strict=True) if uses and found.hits}
    near = await _near(db, tenant, text, terms, known)
    if not any(near.values()):
        return Keywords(terms, keys, found.idfs, found.mean_length, found.hits, terms)

    for term, worths in zip(terms, keys, strict=True):
        for each in near.get(term, ()):
            worths.setdefault(each.key, each.worth)
    widened = await _search(db, keys, found.idfs, scope, limit)
    each_idf = iter(widened.idfs)
    # A word that is not in the store is as telling as the commonest one that it may stand for.
    lowest = [min(islice(each_idf, len(worths))) for worths in keys]
    idfs = [own if term in known else low for term, own, low in zip(terms, found.idfs, lowest, strict=True)]
    lacking = {term: words for term, words in near.items() if words and term not in known}
    written = [lacking[term][0].spelling if term in lacking else term for term in terms]
    mendable = lacking and len(terms) <= TERSE and tenant.language == ENGLISH
    meant = await _meant(db, lacking, scope) if mendable else {}
    return Keywords(terms, keys, idfs, found.mean_length, widened.hits, written, meant)


async def _meant(db: Db, lacking: dict[str, list[Near]], scope: Scope) -> dict[str, str]:
    """The vocabulary is the whole account's, and must not show a limited key the words of other spaces."""
    in_scope = await db.column(
        f"""
        SELECT key FROM unnest(:keys::bigint[]) key, LATERAL (
            SELECT FROM posting,
                LATERAL (SELECT FROM thought t WHERE t.id = thought_id AND {scope.sql} OFFSET 0) allowed
            WHERE term = key LIMIT 1) used
        """,
        keys=[each.key for words in lacking.values() for each in words],
        **scope.values,
    )
    found = {term: [each for each in words if each.key in in_scope] for term, words in lacking.items()}
    return {term: words[0].spelling for term, words in found.items() if len({w.key for w in words}) == 1}


async def _near(
    db: Db, tenant: Tenant, text: str, terms: list[str], known: set[str]
) -> dict[str, list[Near]]:
    language = tenant.language
    if len(known) == len(terms) and language not in COMPOUNDING:
        return {}
    words = await tenant.runtime.in_background_if_long(text, spellings, text, language)
    typed = {
        term: as_typed(spelling, language, known=term in known, terse=len(terms) <= TERSE)
        for spelling, term in words.items()
        if term in terms
    }
    open_ended = [term for term, word in typed.items() if word.unfinished or word.mistyped]
    chosen = sorted(open_ended, key=known.__contains__)[:MOST_WIDENED]
    found = await near_words(db, tenant, [typed[term] for term in chosen]) if chosen else []
    return dict(zip(chosen, found, strict=True))


async def _search(db: Db, keys: list[dict[int, float]], idfs: list[float], scope: Scope, limit: int) -> Row:
    """No near word gets a higher IDF than its term has in `idfs`, or a rare one would beat the term."""
    sql = _SEARCH.format(scope=scope.sql)
    values = scope.values | {
        "terms": [key for worths in keys for key in worths],
        "worths": [worth for worths in keys for worth in worths.values()],
        "ceilings": [idf for worths, idf in zip(keys, idfs, strict=True) for _ in worths],
        "limit": limit,
    }
    found = await db.one(sql, budget=POSTING_BUDGET, **values)
    if found.partial and not found.hits:  # The rare terms occur only outside the scope.
        found = await db.one(sql, budget=math.inf, **values)
    return found
