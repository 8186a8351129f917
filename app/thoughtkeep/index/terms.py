"""The keyword index. Postgres sees keyed hashes of terms, and never a word."""

import struct
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from thoughtkeep.language.words import analyse, analyser_name
from thoughtkeep.store.database import Db
from thoughtkeep.tenant import Tenant

_MOST_REPEATS = 255  # A count fits one byte; BM25 has saturated long before.
_USES_CHECKED = 16  # Keeps the count of new terms linear, at the cost of flattering the very first thoughts.


@dataclass(frozen=True, slots=True)
class Document:
    """What keyword search sees of a thought: its text, and fields such as its tags and title."""

    id: UUID
    text: str
    fields: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class Terms:
    """How often each blind term occurs in one thought."""

    id: UUID
    analyser: str
    counts: dict[int, int]


def blind_term(tenant: Tenant, term: str) -> int:
    """The form in which the index holds one of the analyser's terms."""
    return tenant.keys.blind("term", term)


def blind_terms(tenant: Tenant, document: Document) -> Terms:
    """Analyse a document in the account's language, and hide its terms under the account's key."""
    counts = Counter(analyse(document.text, tenant.language))
    for field in document.fields:
        counts |= Counter(analyse(field, tenant.language))
    blind = {blind_term(tenant, term): min(count, _MOST_REPEATS) for term, count in counts.items()}
    # Sorted, so that the stored order does not give away the order of the words.
    return Terms(document.id, analyser_name(tenant.language), dict(sorted(blind.items())))


async def index_terms(db: Db, terms: Sequence[Terms], *, replace: bool = False) -> None:
    """Make thoughts findable by keyword. With `replace`, forget the terms that they had."""
    ids = [each.id for each in terms]
    if replace:
        await db.run("DELETE FROM document WHERE thought_id = ANY(:ids)", ids=ids)
    await db.run(
        """
        WITH added AS (
            INSERT INTO document (thought_id, analyser, length, terms, counts)
            SELECT * FROM unnest(CAST(:ids AS uuid[]), CAST(:analysers AS text[]), CAST(:lengths AS int[]),
                                 CAST(:packed_terms AS bytea[]), CAST(:packed_counts AS bytea[]))
        )
        INSERT INTO posting (term, thought_id, count, length)
        SELECT term, (CAST(:ids AS uuid[]))[owner], count, (CAST(:lengths AS int[]))[owner]
        FROM unnest(CAST(:terms AS bigint[]), CAST(:counts AS smallint[]), CAST(:owners AS int[]))
            AS each (term, count, owner)
        """,
        ids=ids,
        analysers=[each.analyser for each in terms],
        lengths=[sum(each.counts.values()) for each in terms],
        packed_terms=[struct.pack(f"<{len(each.counts)}q", *each.counts) for each in terms],
        packed_counts=[bytes(each.counts.values()) for each in terms],
        terms=[term for each in terms for term in each.counts],
        counts=[count for each in terms for count in each.counts.values()],
        owners=[owner for owner, each in enumerate(terms, 1) for _ in each.counts],
    )


async def count_new_terms(db: Db, thought_ids: Sequence[UUID]) -> dict[UUID, int]:
    """For each thought, how many of its terms no earlier thought has: news, as against a repeat."""
    if not thought_ids:
        return {}
    rows = await db.all(
        f"""
        SELECT asked.id, (
            SELECT count(*) FROM posting mine WHERE mine.thought_id = asked.id AND NOT EXISTS (
                SELECT FROM (
                    SELECT thought_id FROM posting WHERE term = mine.term
                    ORDER BY thought_id LIMIT {_USES_CHECKED}
                ) used,
                LATERAL (SELECT captured_at, seq FROM thought WHERE id = used.thought_id OFFSET 0) other
                WHERE (other.captured_at, other.seq) < (own.captured_at, own.seq) OFFSET 0
            )
        ) AS new_terms
        FROM unnest(:ids::uuid[]) asked (id),
            LATERAL (SELECT captured_at, seq FROM thought WHERE id = asked.id OFFSET 0) own
        """,
        ids=list(thought_ids),
    )
    return {row.id: row.new_terms for row in rows}
