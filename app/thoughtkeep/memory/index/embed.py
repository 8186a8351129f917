"""Making thoughts findable by meaning: cut them into passages, embed those, and store what ranking needs."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from uuid import UUID

import numpy as np

from thoughtkeep.core.inference.embedder import Embedding
from thoughtkeep.core.inference.encoder import Floats
from thoughtkeep.core.inference.passages import Range
from thoughtkeep.core.jobs.kinds import NotYet
from thoughtkeep.core.llm.connection import LlmError
from thoughtkeep.core.llm.embedding import TenantEmbedder, embedder_for
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.language.compress import compress
from thoughtkeep.language.cues import cues_in
from thoughtkeep.language.words import analyser_name
from thoughtkeep.memory.index.baseline import Centre, baseline_of
from thoughtkeep.memory.index.glosses import load_glosses
from thoughtkeep.memory.index.sections import (
    load_openings,
    lock_unchanged,
    open_section,
    reanalyse_sections,
    without_vectors,
)
from thoughtkeep.memory.index.sketches import ANY_VERSION, Sketch, word_keys, word_signs, word_vectors
from thoughtkeep.memory.index.terms import Terms, blind_terms, count_new_terms, document_of, index_terms
from thoughtkeep.memory.index.vectors import Passage, ensure_index, model_key, passages_of, store_passages
from thoughtkeep.memory.thoughts.labels import open_labels
from thoughtkeep.memory.thoughts.progress import mark_done
from thoughtkeep.memory.thoughts.schemas import Labels

PASSAGE_TOKENS = 192
PASSAGE_OVERLAP = 24
# While the model reads one part of a batch, another is loaded or stored.
THOUGHTS_IN_A_PART = 32
PARTS_AT_ONCE = 2
# Token vectors are large, so only this many passages' are held at once.
PASSAGES_AT_ONCE = 32
WAIT_WHILE_LOADING = 1
WAIT_WHILE_MISSING = 15
_LONGEST_HEADING = 120
_OPENING_CHARACTERS = 500


@dataclass(frozen=True, slots=True)
class _Source:
    """One version of a thought, with all that is indexed for it."""

    id: UUID
    version: int
    text: str
    labels: Labels
    glosses: list[str]
    analyser: str
    opens_thread: bool
    opening: str = ""
    """How its file begins, which says more of what it is about than a file's name does."""
    section: int = 0


@dataclass(frozen=True, slots=True)
class _Piece:
    """A passage or a gloss, as the model reads it."""

    source: _Source
    number: int
    span: Range
    text: str


async def embed_texts(tenant: Tenant, texts: Sequence[str]) -> Floats | None:
    """Rotated unit vectors of short texts, a row each, or None while the model is missing."""
    embedder = embedder_for(tenant)
    if embedder is None:
        return None
    if not texts:
        return np.empty((0, 0), np.float32)
    return tenant.keys.rotate(np.stack([each.vector for each in await embedder.passages(texts)]))


async def embed_waiting(tenant: Tenant, thought_ids: list[UUID]) -> None:
    """Leave out what an earlier try stored, or a batch larger than a provider's rate would never end.

    Thoughts of like length go into one part, since the model pads each text to the longest beside it.
    """
    async with tenant.transaction() as db:
        waiting = await db.column(
            """
            SELECT asked.id FROM unnest(:ids::uuid[]) asked (id),
                LATERAL (
                    SELECT version, embedded_version, octet_length(text) AS size
                    FROM thought WHERE id = asked.id OFFSET 0
                ) t
            WHERE embedded_version < version
                OR (SELECT model FROM passage WHERE thought_id = asked.id LIMIT 1) IS DISTINCT FROM :model
            ORDER BY size
            """,
            ids=thought_ids,
            model=model_key(tenant),
        )
    await embed_thoughts(tenant, waiting)


async def embed_thoughts(tenant: Tenant, thought_ids: list[UUID]) -> None:
    """Bring these thoughts' terms and vectors up to date with their text, glosses and models."""
    turns = asyncio.Semaphore(PARTS_AT_ONCE)

    async def embed_part(start: int) -> None:
        async with turns:
            await _embed_part(tenant, thought_ids[start : start + THOUGHTS_IN_A_PART])

    parts = map(embed_part, range(0, len(thought_ids), THOUGHTS_IN_A_PART))
    for outcome in await asyncio.gather(*parts, return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome
    await ensure_index(tenant, passages_of(tenant))


async def _embed_part(tenant: Tenant, thought_ids: list[UUID]) -> None:
    async with tenant.transaction() as db:
        sources = await _load_sources(db, tenant, thought_ids)
    # Such a thought stays pending. Its reading ends by queueing this job again.
    sources = [each for each in sources if not each.labels.awaits_file]
    if not sources:
        return
    stale = [each for each in sources if each.glosses or each.analyser != analyser_name(tenant.language)]
    await reanalyse(tenant, [each.id for each in stale])
    embedder = embedder_for(tenant)
    if embedder is None:
        loading = tenant.runtime.models.loading(tenant.language)
        raise NotYet(WAIT_WHILE_LOADING if loading else WAIT_WHILE_MISSING)
    try:
        for source in sources:
            while source.opening and await _embed_sections(tenant, embedder, source):
                await ensure_index(tenant, passages_of(tenant))
        passages = await _embed(tenant, embedder, sources)
    except LlmError as error:
        if error.retry_after is None:
            raise
        raise NotYet(error.retry_after) from None
    async with tenant.transaction() as db:
        kept = await mark_done(db, "embedded_version", {each.id: each.version for each in sources})
        await store_passages(db, tenant, [each for each in passages if each.thought_id in kept])


async def _embed_sections(tenant: Tenant, embedder: TenantEmbedder, source: _Source) -> bool:
    """Embed a few sections of a thought's file. False means that none was left."""
    async with tenant.transaction() as db:
        rows = await without_vectors(db, passages_of(tenant), source.id)
    if not rows:
        return False
    labels = Labels(title=source.labels.file and source.labels.file.title)
    sections = [
        _Source(source.id, ANY_VERSION, each.text, labels, [], source.analyser, False, section=each.section)
        for each in (open_section(tenant, row) for row in rows)
    ]
    passages = await _embed(tenant, embedder, sections)
    async with tenant.transaction() as db:
        kept = await lock_unchanged(db, source.id, rows)
        await store_passages(db, tenant, [each for each in passages if each.section in kept])
    return True


async def reanalyse(tenant: Tenant, thought_ids: list[UUID]) -> None:
    """Index the terms of these thoughts and their glosses again."""
    if not thought_ids:
        return
    await reanalyse_sections(tenant, thought_ids)
    async with tenant.transaction() as db:
        await db.run(
            "SELECT FROM thought WHERE id = ANY(:ids) ORDER BY id FOR NO KEY UPDATE", ids=thought_ids
        )
        sources = await _load_sources(db, tenant, thought_ids)
        terms = await tenant.runtime.in_background(lambda: [_terms(tenant, each) for each in sources])
        await index_terms(db, terms, replace=True)


async def _load_sources(db: Db, tenant: Tenant, thought_ids: list[UUID]) -> list[_Source]:
    rows = await db.all(
        """
        SELECT id, version, text, labels, (SELECT analyser FROM document WHERE thought_id = t.id),
            thread_key IS NOT NULL AND id = (
                SELECT id FROM thought WHERE thread_key = t.thread_key AND space_id = t.space_id
                ORDER BY captured_at, seq LIMIT 1
            ) AS opens_thread
        FROM thought t WHERE id = ANY(:ids) ORDER BY id
        """,
        ids=thought_ids,
    )
    glosses = await load_glosses(db, tenant, thought_ids)
    openings = await load_openings(db, tenant, thought_ids, _OPENING_CHARACTERS)
    return [
        _Source(
            row.id,
            row.version,
            tenant.keys.unseal(row.text, "thought.text", row.id),
            open_labels(tenant, row.id, row.labels),
            glosses.get(row.id, []),
            row.analyser,
            row.opens_thread,
            openings.get(row.id, ""),
        )
        for row in rows
    ]


def _terms(tenant: Tenant, source: _Source) -> Terms:
    document = document_of(source.id, source.text, source.labels)
    return blind_terms(tenant, replace(document, fields=[*document.fields, *source.glosses]))


async def _embed(tenant: Tenant, embedder: TenantEmbedder, sources: Sequence[_Source]) -> list[Passage]:
    centre = (await baseline_of(embedder)).passages
    async with tenant.transaction() as db:
        novelty = await count_new_terms(db, [each.id for each in sources if each.labels.thread])
    spans = await embedder.split([each.text for each in sources], PASSAGE_TOKENS, PASSAGE_OVERLAP)
    pieces = await tenant.runtime.in_background(
        lambda: [piece for each in zip(sources, spans, strict=True) for piece in _pieces(tenant, *each)]
    )
    passages: list[Passage] = []
    for start in range(0, len(pieces), PASSAGES_AT_ONCE):
        some = pieces[start : start + PASSAGES_AT_ONCE]
        embeddings = await embedder.passages([piece.text for piece in some], tokens=True)
        passages += await tenant.runtime.in_background(_passages, tenant, some, embeddings, centre, novelty)
    return passages


def _pieces(tenant: Tenant, source: _Source, spans: Sequence[Range]) -> list[_Piece]:
    texts = [(span, source.text[span[0] : span[1]]) for span in spans]
    texts += [((0, 0), gloss) for gloss in source.glosses]
    pieces = []
    if source.opening:
        texts.insert(0, ((0, 0), f"{source.text[:_LONGEST_HEADING]}: {source.opening}"))
    for number, (span, text) in enumerate(texts, 1 if source.section else 0):
        # A passage is read alone, so it is told whose words it holds and what they are part of.
        labels = (source.labels.title, source.labels.speaker)
        heading = "".join(
            f"{label[:_LONGEST_HEADING]}: " for label in labels if label and not text.startswith(label)
        )
        shorter = compress(text, tenant.settings.compression, tenant.language)
        pieces.append(_Piece(source, number, span, heading + shorter))
    return pieces


def _passages(
    tenant: Tenant,
    pieces: Sequence[_Piece],
    embeddings: Sequence[Embedding],
    centre: Centre,
    novelty: dict[UUID, int],
) -> list[Passage]:
    vectors = tenant.keys.rotate(np.stack([each.vector for each in embeddings]))
    passages = []
    for piece, embedding, vector in zip(pieces, embeddings, vectors, strict=True):
        keys = signs = b""
        if embedding.tokens and centre.word is not None:
            terms, words = word_vectors(piece.text, embedding.tokens, tenant.language)
            keys, signs = word_keys(terms), word_signs(words - centre.word).tobytes()
        source, cues = piece.source, cues_in(piece.text, tenant.language)
        sketch = Sketch(
            source.version, *piece.span, novelty.get(source.id, 0), source.opens_thread, cues, keys, signs
        )
        passages.append(Passage(source.id, piece.number, vector, sketch, source.section))
    return passages
