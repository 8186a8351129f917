"""The keyword index. Postgres sees keyed hashes of terms, and never a word."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from thoughtkeep.core.jobs.kinds import Job
from thoughtkeep.core.jobs.queue import Priority, enqueue
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.core.turns import portions
from thoughtkeep.language.words import analyse, analyser_name
from thoughtkeep.memory.thoughts.schemas import Labels, Thought

_MOST_REPEATS = 255  # A count fits one byte; BM25 has saturated long before.
_POSTINGS_AT_ONCE = 5_000  # Encoding a batch blocks the event loop.
_USES_CHECKED = 16  # Keeps the count of new terms linear, at the cost of flattering the very first thoughts.
_URL = re.compile(r"\b(?:https?://|www\.)\w", re.IGNORECASE)
# What people call a URL when they ask for one.
_URL_NAMES = {"en": "link url website", "de": "Link URL Website Webseite"}


@dataclass(frozen=True, slots=True)
class Document:
    """What keyword search sees of a thought: its text, and fields such as its tags and title."""

    id: UUID
    text: str
    fields: Sequence[str] = ()


def document_of(thought_id: UUID, text: str, labels: Labels | Thought) -> Document:
    """What keyword search sees of a thought."""
    names = [labels.title, labels.speaker]
    if file := labels.file:
        names += [file.name, re.sub(r"[\W_]+", " ", file.name), file.title]
    return Document(thought_id, text, [*labels.tags, *filter(None, names)])


@dataclass(frozen=True, slots=True)
class Terms:
    """How often each blind term occurs in one thought."""

    id: UUID
    analyser: str
    keys: NDArray[np.int64]
    counts: NDArray[np.uint8]
    length: int


def blind_term(tenant: Tenant, term: str) -> int:
    """The form in which the index holds one of the analyser's terms."""
    return tenant.keys.blind("term", term)


def blind_terms(tenant: Tenant, document: Document) -> Terms:
    """Analyse a document in the account's language, and hide its terms under the account's key."""
    # A generator, since counting a list in one call would hold the GIL.
    counts = Counter(term for term in analyse(document.text, tenant.language))
    linked = [_URL_NAMES.get(tenant.language, _URL_NAMES["en"])] if _URL.search(document.text) else []
    for field in (*document.fields, *linked):
        for term, count in Counter(analyse(field, tenant.language)).items():
            counts[term] = max(counts[term], count)
    blind = np.fromiter((blind_term(tenant, term) for term in counts), np.int64)
    repeats = np.fromiter((min(count, _MOST_REPEATS) for count in counts.values()), np.uint8)
    # Sorted, so that the stored order does not give away the order of the words.
    order = blind.argsort()
    return Terms(
        document.id, analyser_name(tenant.language), blind[order], repeats[order], int(repeats.sum())
    )


async def index_terms(db: Db, terms: Sequence[Terms], *, replace: bool = False) -> None:
    """Make thoughts findable by keyword. With `replace`, forget the terms that they had."""
    if replace:
        ids = [each.id for each in terms]
        terms = await _with_sections(db, terms)
        await db.run("DELETE FROM document WHERE thought_id = ANY(:ids)", ids=ids)
        # The deletion also dropped from the vocabulary the words that only these thoughts had.
        await enqueue(db, Job.LEARN_WORDS, ids, priority=Priority.BULK if len(ids) > 1 else Priority.LIVE)
    for portion in portions(terms, lambda each: len(each.keys), _POSTINGS_AT_ONCE):
        # Only a long thought, which is a portion by itself, takes more than one round.
        for start in range(0, len(portion[0].keys) or 1, _POSTINGS_AT_ONCE):
            await _insert(db, portion, slice(start, start + _POSTINGS_AT_ONCE))


async def _with_sections(db: Db, terms: Sequence[Terms]) -> list[Terms]:
    """Add the terms of what was read from the thoughts' files.

    A file is weighed as its longest section would be, or no word of a long book would count for anything.
    """
    rows = await db.all(
        """
        SELECT thought_id, array_agg(term) AS terms, array_agg(count) AS counts, max(length) AS length FROM (
            SELECT thought_id, term, max(count) AS count, max(length) AS length FROM section,
                LATERAL (SELECT sum(count) AS length FROM unnest(counts) count) whole,
                unnest(terms, counts) each (term, count)
            WHERE thought_id = ANY(:ids) AND indexed GROUP BY thought_id, term
        ) merged GROUP BY thought_id
        """,
        ids=[each.id for each in terms],
    )
    read = {row.thought_id: row for row in rows}
    merged = []
    for each in terms:
        if row := read.get(each.id):
            keys, places = np.unique(np.append(each.keys, row.terms), return_inverse=True)
            counts = np.bincount(places, np.append(each.counts, row.counts)).clip(max=_MOST_REPEATS)
            each = Terms(each.id, each.analyser, keys, counts.astype(np.uint8), each.length + row.length)
        merged.append(each)
    return merged


async def _insert(db: Db, terms: Sequence[Terms], postings: slice) -> None:
    documents = [] if postings.start else terms
    await db.run(
        """
        WITH added AS (
            INSERT INTO document (thought_id, analyser, length, terms, counts)
            SELECT * FROM unnest(CAST(:ids AS uuid[]), CAST(:analysers AS text[]), CAST(:lengths AS int[]),
                                 CAST(:packed_terms AS bytea[]), CAST(:packed_counts AS bytea[]))
                AS each (id, analyser, length, terms, counts)
            WHERE terms IS NOT NULL
        )
        INSERT INTO posting (term, thought_id, count, length)
        SELECT term, (CAST(:ids AS uuid[]))[owner], count, (CAST(:lengths AS int[]))[owner]
        FROM unnest(CAST(:terms AS bigint[]), CAST(:counts AS smallint[]), CAST(:owners AS int[]))
            AS each (term, count, owner)
        """,
        ids=[each.id for each in terms],
        analysers=[each.analyser for each in terms],
        lengths=[each.length for each in terms],
        packed_terms=[each.keys.astype("<i8").tobytes() for each in documents],
        packed_counts=[each.counts.tobytes() for each in documents],
        terms=[key for each in terms for key in each.keys[postings].tolist()],
        counts=[count for each in terms for count in each.counts[postings].tolist()],
        owners=[owner for owner, each in enumerate(terms, 1) for _ in range(len(each.keys[postings]))],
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
