"""Find the memory that a new one nearly repeats. It goes by words, so it waits for no embedding."""

from collections.abc import Sequence

from thoughtkeep.core.tenant import Tenant
from thoughtkeep.language.words import analyse
from thoughtkeep.memory.index.terms import blind_term
from thoughtkeep.memory.sleep.duplicates import jaccard, read_wording
from thoughtkeep.memory.sleep.fold import duplicate_threshold
from thoughtkeep.memory.thoughts.read import load_thoughts
from thoughtkeep.memory.thoughts.schemas import Thought

# Naming a memory costs only a line, so it starts well below the threshold.
NAMING_SHARE = 0.7
COMPARED_CHARACTERS = 2_000
MOST_TERMS = 40
POSTINGS_A_TERM = 200
CANDIDATES = 10


async def find_similar(tenant: Tenant, new: Thought) -> Thought | None:
    """The closest other live memory of its space, if it is close enough to mention."""
    terms = list(dict.fromkeys(analyse(new.text[:COMPARED_CHARACTERS], tenant.language)))
    async with tenant.transaction() as db:
        threshold = await duplicate_threshold(db, new.space_id)
        ids = await db.column(
            f"""
            SELECT shared.thought_id FROM (
                SELECT thought_id, count(*) AS terms FROM unnest(:terms::bigint[]) wanted (term), LATERAL (
                    SELECT thought_id FROM posting WHERE term = wanted.term LIMIT {POSTINGS_A_TERM}) p
                WHERE thought_id <> :id GROUP BY thought_id ORDER BY terms DESC
            ) shared,
            LATERAL (SELECT FROM live_thought WHERE id = thought_id AND space_id = :space OFFSET 0) t
            ORDER BY shared.terms DESC LIMIT {CANDIDATES}
            """,
            terms=[blind_term(tenant, term) for term in terms[:MOST_TERMS]],
            id=new.id,
            space=new.space_id,
        )
        candidates = await load_thoughts(db, tenant, ids) if ids else {}
    scored = [(_overlap(tenant, new, terms, other), other) for other in candidates.values()]
    overlap, closest = max(scored, key=lambda pair: pair[0], default=(0.0, None))
    return closest if overlap >= NAMING_SHARE * threshold else None


def _overlap(tenant: Tenant, new: Thought, terms: Sequence[str], other: Thought) -> float:
    texts = [thought.text[:COMPARED_CHARACTERS] for thought in (new, other)]
    theirs = set(analyse(texts[1], tenant.language))
    by_stems = len(theirs.intersection(terms)) / (len(theirs.union(terms)) or 1)
    return max(by_stems, jaccard(*map(read_wording, texts)))
