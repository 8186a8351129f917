"""Where in its file a hit lies: the page, or the time in the recording."""

from collections.abc import Mapping
from dataclasses import dataclass
from uuid import UUID

from thoughtkeep.core.tenant import Tenant
from thoughtkeep.language.words import analyse
from thoughtkeep.memory.index import sketches
from thoughtkeep.memory.index.sections import Place, open_section
from thoughtkeep.memory.index.sketches import Sketch
from thoughtkeep.memory.index.terms import blind_term
from thoughtkeep.memory.index.vectors import literal, model_key
from thoughtkeep.memory.recall.evidence import Evidence
from thoughtkeep.memory.recall.excerpts import matched_passage
from thoughtkeep.memory.thoughts.schemas import Thought

# What holding all of the query's words is worth to a section, beside the cosine of its closest passage.
WORDS_WORTH = 0.5
CAPTION_CHARACTERS = 150

# A word counts for more the fewer sections of this file have it.
_BEST_SECTION = f"""
    SELECT asked.id AS thought_id, best.number, best.sketch,
        (SELECT content FROM section WHERE thought_id = asked.id AND number = best.number)
    FROM unnest(:ids::uuid[], :hints::text[]) asked (id, hint), LATERAL (
        WITH held AS MATERIALIZED (
            SELECT number, place, max(worth) AS worth
            FROM section, unnest(:keys::bigint[], :places::int[], :worths::float8[]) word (key, place, worth)
            WHERE thought_id = asked.id AND key = ANY(terms) GROUP BY number, place
        ), shares AS (
            SELECT number, worth / sqrt(count(*) OVER (PARTITION BY place)) AS share FROM held
        ), scores AS (
            SELECT number, {WORDS_WORTH} * share / (
                SELECT max(total) FROM (SELECT sum(share) AS total FROM shares GROUP BY number) totals
            ) * (SELECT count(DISTINCT place) FROM held) / :terms::int AS score, NULL::bytea AS sketch
            FROM shares
            UNION ALL (
                SELECT DISTINCT ON (section) section, -(embedding <#> :vector::halfvec), sketch FROM passage
                WHERE thought_id = asked.id AND section > 0 AND model = :model
                ORDER BY section, embedding <#> :vector::halfvec
            )
            UNION ALL
            SELECT number, 0.001 * (SELECT count(*) FROM unnest(terms) term WHERE term = ANY(hint::bigint[])),
                NULL
            FROM section WHERE thought_id = asked.id AND (number = 1 OR NOT indexed)
        )
        SELECT number, any_value(sketch) AS sketch FROM scores
        GROUP BY number ORDER BY sum(score) DESC, number LIMIT 1
    ) best
"""


@dataclass(frozen=True, slots=True)
class Located:
    place: Place
    passage: str
    in_context: str
    """The passage after its caption, which may be what the query asks for."""


async def locate(tenant: Tenant, evidence: Evidence, thoughts: Mapping[int, Thought]) -> dict[int, Located]:
    """For the thoughts of the pool whose file has been read, the section that best fits the query."""
    files = {each.id: (place, each) for place, each in thoughts.items() if each.file and each.file.sections}
    if not files:
        return {}
    keywords, meaning = evidence.keywords, evidence.meaning
    # A transcript may have been corrected, so its time is found by the words of the passage that matched.
    spoken = {
        each.id: matched_passage(each.text, evidence.pool[place].sketch, keywords)
        for place, each in files.values()
        if each.file and each.file.transcribed_in
    }
    words = [(key, place, worth) for place, keys in enumerate(keywords.keys) for key, worth in keys.items()]
    hints = await tenant.runtime.in_background_if(len(spoken) > 1, _hints, tenant, list(files), spoken)
    async with tenant.transaction() as db:
        rows = await db.all(
            _BEST_SECTION,
            ids=list(files),
            hints=hints,
            keys=[key for key, _, _ in words],
            places=[place for _, place, _ in words],
            worths=[worth for _, _, worth in words],
            terms=len(keywords.keys),
            vector=literal(meaning.vector) if meaning else None,
            model=model_key(tenant) if meaning else None,
        )
    found = {}
    for row in rows:
        (place, thought), section = files[row.thought_id], open_section(tenant, row)
        if passage := spoken.get(thought.id):
            found[place] = Located(section.place, passage, passage)
            continue
        sealed = row.sketch and tenant.keys.unseal_bytes(row.sketch, sketches.SEALED_AS, thought.id)
        passage = matched_passage(section.text, Sketch.unpack(sealed) if sealed else None, keywords)
        found[place] = Located(section.place, passage, f"{thought.text[:CAPTION_CHARACTERS]}\n{passage}")
    return found


def _hints(tenant: Tenant, ids: list[UUID], passages: Mapping[UUID, str]) -> list[str]:
    """Each passage's blind terms as an array literal, since arrays of different lengths cannot be nested."""
    terms = ({*analyse(passages.get(each, ""), tenant.language)} for each in ids)
    return [f"{{{','.join(str(blind_term(tenant, term)) for term in each)}}}" for each in terms]
