"""An account's words, sealed, and filed under keyed hashes of their parts so that near ones can be found."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from uuid import UUID

from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.core.turns import portions
from thoughtkeep.language.spelling import (
    JOINED_PART,
    MOST_BYTES,
    PARTS,
    Typed,
    joined_words,
    nearness,
    parts_of,
    parts_to_try,
    spellings,
)
from thoughtkeep.memory.index.sections import all_sections
from thoughtkeep.memory.index.terms import blind_term, document_of
from thoughtkeep.memory.thoughts.read import load_thoughts

MOST_NEAR_WORDS = 12
_READ_FOR_A_PART = 200  # Keeps a query's work from growing with the store.
_CHARACTERS_AT_ONCE = 100_000
_WORDS_AT_ONCE = 500

_HASHES = ("term", "id", *PARTS)
# The lock makes a purge of that posting wait, so that its trigger sees the new word.
_LEARN = f"""
    INSERT INTO word ({", ".join(_HASHES)}, spelling)
    SELECT new.* FROM (
        SELECT * FROM unnest({", ".join(f":{name}::bigint[]" for name in _HASHES)}, :spelling::bytea[])
            AS given ({", ".join(_HASHES)}, spelling)
        WHERE NOT EXISTS (SELECT FROM word WHERE term = given.term AND id = given.id OFFSET 0) OFFSET 0
    ) new, LATERAL (SELECT FROM posting WHERE term = new.term LIMIT 1 FOR KEY SHARE SKIP LOCKED) used
    ORDER BY term, id ON CONFLICT DO NOTHING
"""
_FILED_UNDER = " UNION ALL ".join(
    f"""
    SELECT place, term, id, spelling
    FROM unnest(:places::int[], :parts::text[], :keys::bigint[]) asked (place, part, key),
        LATERAL (SELECT term, id, spelling FROM word WHERE {part} = key LIMIT {_READ_FOR_A_PART}) filed
    WHERE part = '{part}'
    """
    for part in PARTS
)


@dataclass(frozen=True, slots=True)
class Near:
    """A stored word that may have been meant, with its blind term and what it is worth."""

    spelling: str
    key: int
    worth: float


async def learn_words(tenant: Tenant, thought_ids: list[UUID]) -> None:
    """Add these thoughts' words. They leave by themselves, with the last thought that has their term."""
    async with tenant.transaction() as db:
        thoughts = await load_thoughts(db, tenant, thought_ids)
    documents = (document_of(each.id, each.text, each) for each in thoughts.values())
    texts = ("\n".join([each.text, *each.fields]) for each in documents)
    for some in portions(texts, len, _CHARACTERS_AT_ONCE):
        await _learn(tenant, some)
    for thought in thoughts.values():
        if thought.file and not thought.file.transcribed_in:
            async for sections in all_sections(tenant, thought.id):
                await _learn(tenant, [each.text for each in sections])


async def _learn(tenant: Tenant, texts: Sequence[str]) -> None:
    words = await tenant.runtime.in_background(_sealed_words, tenant, texts)
    for rows in portions(words, lambda _: 1, _WORDS_AT_ONCE):
        columns = zip((*_HASHES, "spelling"), map(list, zip(*rows, strict=True)), strict=True)
        async with tenant.transaction() as db:
            await db.run(_LEARN, **dict(columns))


async def near_words(db: Db, tenant: Tenant, words: Sequence[Typed]) -> list[list[Near]]:
    """For each typed word, the stored ones that are nearest to it, best first."""
    asked = [(place, *part) for place, word in enumerate(words) for part in parts_to_try(word)]
    rows = await db.all(
        _FILED_UNDER,
        places=[place for place, _, _ in asked],
        parts=[part for _, part, _ in asked],
        keys=[tenant.keys.blind(part, text) for _, part, text in asked],
    )
    found = await tenant.runtime.in_background_if(len(rows) > _READ_FOR_A_PART, _nearest, tenant, words, rows)
    return [near or await _joined(db, tenant, word) for word, near in zip(words, found, strict=True)]


def _sealed_words(tenant: Tenant, texts: Iterable[str]) -> list[tuple[int | bytes, ...]]:
    terms: dict[str, str] = {}
    for text in texts:
        terms |= spellings(text, tenant.language)
    rows: list[tuple[int | bytes, ...]] = []
    for spelling, term in terms.items():
        word_id, parts = tenant.keys.blind("word", spelling), parts_of(spelling, term)
        sealed = tenant.keys.seal_bytes(spelling.encode().ljust(MOST_BYTES, b"\0"), "word.spelling", word_id)
        hashes = (tenant.keys.blind(part, parts[part]) for part in PARTS)
        rows.append((blind_term(tenant, term), word_id, *hashes, sealed))
    return sorted(rows)  # The order of the rows must not give away the order of the words.


def _nearest(tenant: Tenant, words: Sequence[Typed], rows: Sequence[Row]) -> list[list[Near]]:
    found: list[list[Near]] = [[] for _ in words]
    for row in {(row.place, row.id): row for row in rows}.values():
        spelling = tenant.keys.unseal(row.spelling, "word.spelling", row.id).rstrip("\0")
        if worth := nearness(words[row.place], spelling, tenant.language):
            found[row.place].append(Near(spelling, row.term, worth))
    return [sorted(near, key=lambda each: (-each.worth, each.spelling))[:MOST_NEAR_WORDS] for near in found]


async def _joined(db: Db, tenant: Tenant, word: Typed) -> list[Near]:
    """The two stored words that were typed as one, as "Zahnarzttermin" is for "Termin beim Zahnarzt"."""
    pairs = [
        [Near(term, blind_term(tenant, term), JOINED_PART) for term in terms]
        for terms in joined_words(word, tenant.language)
    ]
    if not pairs:
        return []
    stored = await db.column(
        "SELECT key FROM unnest(:keys::bigint[]) key, LATERAL (SELECT FROM word WHERE term = key LIMIT 1) w",
        keys=[each.key for pair in pairs for each in pair],
    )
    return next((pair for pair in pairs if all(each.key in stored for each in pair)), [])
