"""The pool: every candidate that a channel named, its neighbours in its thread, and what ranks them."""

from collections.abc import Sequence
from datetime import datetime
from operator import attrgetter
from typing import NamedTuple
from uuid import UUID

from thoughtkeep.core.inference.gist import Gist
from thoughtkeep.core.sealing.keys import TenantKeys
from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.index import sketches
from thoughtkeep.memory.index.gists import OPENING_CHARACTERS, OPENING_SECTIONS, gists_of
from thoughtkeep.memory.index.gists import SEALED_AS as TRAITS_SEALED_AS
from thoughtkeep.memory.index.sketches import Sketch
from thoughtkeep.memory.index.vectors import literal, model_key
from thoughtkeep.memory.recall.bounds import Scope
from thoughtkeep.memory.recall.meaning import Meaning
from thoughtkeep.memory.thoughts.read import FIRST_SUCCESSOR

# Bounds the pool when one fact has changed every day.
MOST_SUCCESSORS = 100


class Succession(NamedTuple):
    """A later thought that outdates a candidate, or might."""

    later_id: UUID
    chance: float
    holds: bool


class Candidate(NamedTuple):
    """A thought as ranking sees it, which is without its text."""

    id: UUID
    version: int
    space_id: UUID
    thread_key: int | None
    speaker_key: int | None
    category_key: int | None
    captured_at: datetime
    seq: int
    importance: float
    confidence: float
    salience: float | None
    last_used_at: datetime | None
    before: UUID | None
    """The thought before it in its thread. It is looked up, as is `after`, only for what a channel named."""
    after: UUID | None
    length: int
    terms: bytes
    counts: bytes
    vector: bytes | None
    """Of its best passage, as Postgres sends a `halfvec`."""
    sketch: Sketch | None
    """Of its best passage, unless that has yet to be embedded."""
    gist: bytes | None
    """The vector of its best gist, as Postgres sends it."""
    traits: bytes | None
    """Of that gist, packed, unless the thought has yet to be read."""
    successions: tuple[Succession, ...]
    """What `outdated_by` names comes first."""
    past_gists: bool = False
    """Whether its best passage lies past the opening that its gists were made of."""


def _adjacent(comparison: str, order: str) -> str:
    return f"""CASE WHEN own.thread_key IS NOT NULL THEN (
        SELECT id FROM live_thought WHERE thread_key = own.thread_key AND space_id = own.space_id
            AND (captured_at, seq) {comparison} (own.captured_at, own.seq)
        ORDER BY captured_at {order}, seq {order} LIMIT 1) END"""


# In a thread a doubtful link counts for next to nothing, so only among notes is it worth following.
_LOAD = f"""
WITH RECURSIVE seed AS MATERIALIZED (
    SELECT named.id, thread_key IS NULL AS alone,
        {_adjacent("<", "DESC")} AS before, {_adjacent(">", "ASC")} AS after
    FROM unnest(:ids::uuid[]) named (id),
        LATERAL (SELECT thread_key, space_id, captured_at, seq FROM thought WHERE id = named.id OFFSET 0) own
), found AS MATERIALIZED (
    SELECT id, alone, before, after, true AS named FROM seed
    UNION ALL SELECT unnest(ARRAY[before, after]), false, NULL, NULL, false FROM seed WHERE NOT alone
), link (earlier_id, later_id, alone) AS (
    SELECT DISTINCT NULL::uuid, id, alone FROM found WHERE id IS NOT NULL
    UNION SELECT link.later_id, s.later_id, alone FROM link, LATERAL (
        SELECT later_id FROM succession
        WHERE earlier_id = link.later_id AND kind = 'outdates' AND (holds OR alone) OFFSET 0) s
), followed AS MATERIALIZED (
    SELECT earlier_id, later_id FROM link WHERE earlier_id IS NOT NULL LIMIT {MOST_SUCCESSORS}
), member AS (
    SELECT DISTINCT ON (id) * FROM (
        SELECT id, before, after, named FROM found UNION ALL SELECT later_id, NULL, NULL, false FROM followed
    ) reached WHERE id IS NOT NULL ORDER BY id, named DESC
)
SELECT member.id, version, space_id, thread_key, speaker_key, category_key, captured_at, seq, importance,
    confidence, salience, last_used_at, before, after,
    length, terms, counts, halfvec_send(p.embedding), sketch, halfvec_send(g.embedding), traits,
    CASE WHEN member.id IN (SELECT earlier_id FROM followed) THEN ARRAY(
        SELECT (later_id, chance, holds) FROM live_succession
        WHERE earlier_id = member.id AND kind = 'outdates' ORDER BY {FIRST_SUCCESSOR}) END,
    p.section
FROM member
    CROSS JOIN LATERAL (
        SELECT version, space_id, thread_key, speaker_key, category_key, captured_at, seq, importance,
            confidence
        FROM thought t WHERE t.id = member.id AND {{scope}} OFFSET 0
    ) t
    CROSS JOIN LATERAL (SELECT length, terms, counts FROM document WHERE thought_id = member.id OFFSET 0) d
    LEFT JOIN LATERAL (
        SELECT salience, last_used_at FROM thought_use WHERE thought_id = member.id OFFSET 0
    ) u ON true
    LEFT JOIN LATERAL (
        SELECT embedding, sketch, section FROM passage WHERE thought_id = member.id AND model = :model
        ORDER BY embedding <#> :vector::halfvec LIMIT 1
    ) p ON true
    LEFT JOIN LATERAL (
        SELECT embedding, traits FROM gist
        WHERE thought_id = member.id AND model = :gist_model
            AND version IN (t.version, {sketches.ANY_VERSION})
        ORDER BY embedding <#> :gist::halfvec LIMIT 1
    ) g ON true
"""


async def load_pool(
    db: Db, tenant: Tenant, ids: Sequence[UUID], meaning: Meaning | None, gist: Gist | None, scope: Scope
) -> list[Candidate]:
    """Load the thoughts in scope among `ids`, their neighbours and their successors, newest first."""
    gists = gists_of(tenant)
    rows = await db.all(
        _LOAD.format(scope=scope.sql),
        ids=list(dict.fromkeys(ids)),
        model=model_key(tenant) if meaning else None,
        vector=literal(meaning.vector) if meaning else None,
        gist_model=gists.model if gists and gist else None,
        gist=literal(gist.vector) if gist else None,
        **scope.values,
    )
    pool = [_candidate(tenant.keys, row) for row in rows]
    return sorted(pool, key=attrgetter("captured_at", "seq"), reverse=True)


def _candidate(keys: TenantKeys, row: Row) -> Candidate:
    thought_id, version = str(row[0]), row[1]
    sealed, gist, traits, successions, section = row[-5:]
    sketch = sealed and Sketch.unpack(keys.unseal_bytes(sealed, sketches.SEALED_AS, thought_id))
    sketch = sketch if sketch and sketch.version in (version, sketches.ANY_VERSION) else None
    traits = traits and keys.unseal_bytes(traits, TRAITS_SEALED_AS, thought_id)
    successions = tuple(map(Succession._make, successions)) if successions else ()
    past_gists = bool(sketch and (section > OPENING_SECTIONS or sketch.end > OPENING_CHARACTERS))
    return Candidate._make((*row[:-5], sketch, gist, traits, successions, past_gists))
