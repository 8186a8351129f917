"""Each thought's gists: a second vector, trained on personal notes, and the traits that were read from it."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from uuid import UUID

import numpy as np

from thoughtkeep.core.inference.gist import Gist, GistModel, Traits
from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.index.sections import lock_unchanged, open_section, without_vectors
from thoughtkeep.memory.index.sketches import ANY_VERSION
from thoughtkeep.memory.index.vacuum import insert_vectors
from thoughtkeep.memory.index.vectors import VectorSet, ensure_index, literal
from thoughtkeep.memory.thoughts.labels import open_labels

SEALED_AS = "gist.traits"
# The model knows notes, and adds little to a document's passages. So it reads only the opening of a long one.
OPENING_CHARACTERS = 4_000
OPENING_SECTIONS = 2


def gists_of(tenant: Tenant) -> VectorSet | None:
    """The gists that the tenant's present model made, or None if the operator turned it off."""
    name = tenant.runtime.models.gist_name(tenant.language)
    return VectorSet("gist", int.from_bytes(hashlib.sha256(name.encode()).digest()[:7])) if name else None


def open_traits(tenant: Tenant, thought_id: UUID, sealed: bytes) -> Traits:
    return Traits.unpack(tenant.keys.unseal_bytes(sealed, SEALED_AS, thought_id))


async def load_traits(db: Db, tenant: Tenant, thought_ids: Sequence[UUID]) -> dict[UUID, Traits]:
    """The traits of each thought's opening, for those whose present text has been read."""
    gists = gists_of(tenant)
    rows = await db.all(
        """
        SELECT thought_id, traits FROM gist WHERE thought_id = ANY(:ids) AND number = 0 AND model = :model
            AND version = (SELECT version FROM thought WHERE id = thought_id)
        """,
        ids=list(thought_ids),
        model=gists and gists.model,
    )
    return {row.thought_id: open_traits(tenant, row.thought_id, row.traits) for row in rows}


class _Text(NamedTuple):
    """A thought's text, or a section of its file."""

    thought_id: UUID
    version: int
    section: int
    text: str
    own_words: bool


async def make_gists(tenant: Tenant, model: GistModel, gists: VectorSet, thought_ids: Sequence[UUID]) -> None:
    """Read those of the thoughts whose present text this model has not read."""
    async with tenant.transaction() as db:
        unread = await db.all(
            """
            SELECT id, version, text, labels FROM thought t WHERE id = ANY(:ids) AND NOT EXISTS (
                SELECT FROM gist WHERE thought_id = t.id AND version = t.version AND model = :model OFFSET 0)
            """,
            ids=list(thought_ids),
            model=gists.model,
        )
        files = await db.column(
            "SELECT thought_id FROM section WHERE thought_id = ANY(:ids) AND number = 1",
            ids=list(thought_ids),
        )
    for thought_id in files:
        await _read_sections(tenant, model, gists, thought_id)
    if not unread:
        return
    rows = await tenant.runtime.in_background(
        _read, tenant, model, gists, (_own(tenant, row) for row in unread)
    )
    async with tenant.transaction() as db:
        # The lock makes two jobs for one thought take turns. An edit meanwhile has queued a job of its own.
        present = await db.all(
            "SELECT id, version FROM thought WHERE id = ANY(:ids) ORDER BY id FOR NO KEY UPDATE",
            ids=[row.id for row in unread],
        )
        versions = {row.id: row.version for row in unread}
        kept = [row.id for row in present if row.version == versions[row.id]]
        await db.run("DELETE FROM gist WHERE thought_id = ANY(:ids) AND section = 0", ids=kept)
        await insert_vectors(db, "gist", [row for row in rows if row["thought_id"] in kept])
    await ensure_index(tenant, gists)


async def _read_sections(tenant: Tenant, model: GistModel, gists: VectorSet, thought_id: UUID) -> None:
    async with tenant.transaction() as db:
        unread = await without_vectors(db, gists, thought_id, last=OPENING_SECTIONS)
    if not unread:
        return
    texts = (
        _Text(thought_id, ANY_VERSION, row.number, open_section(tenant, row).text, False) for row in unread
    )
    rows = await tenant.runtime.in_background(_read, tenant, model, gists, texts)
    async with tenant.transaction() as db:
        kept = await lock_unchanged(db, thought_id, unread)
        await db.run(
            "DELETE FROM gist WHERE thought_id = :id AND section = ANY(:kept)", id=thought_id, kept=kept
        )
        await insert_vectors(db, "gist", [row for row in rows if row["section"] in kept])
    await ensure_index(tenant, gists)


def _own(tenant: Tenant, row: Row) -> _Text:
    text = tenant.keys.unseal(row.text, "thought.text", row.id)
    return _Text(row.id, row.version, 0, text, open_labels(tenant, row.id, row.labels).leaves_own_words(text))


def _read(
    tenant: Tenant, model: GistModel, gists: VectorSet, texts: Iterable[_Text]
) -> list[dict[str, object]]:
    pieces = []
    for each in texts:
        spans = model.split(each.text[:OPENING_CHARACTERS])
        # Facts are drawn only from gist 0 or a whole one. A file's name and text get neither.
        whole = each.own_words and len(spans) == 1 and len(each.text) <= OPENING_CHARACTERS
        pieces += [
            (each, number, whole, each.text[start:end])
            for number, (start, end) in enumerate(spans, 0 if each.own_words else 1)
        ]
    read: list[Gist] = model.of_passages([text for *_, text in pieces])
    vectors = tenant.keys.rotate(np.stack([gist.vector for gist in read]))
    return [
        {
            "thought_id": each.thought_id,
            "section": each.section,
            "number": number,
            "version": each.version,
            "model": gists.model,
            "whole": whole,
            "embedding": literal(vector),
            "traits": tenant.keys.seal_bytes(gist.traits.pack(), SEALED_AS, each.thought_id),
        }
        for (each, number, whole, _), gist, vector in zip(pieces, read, vectors, strict=True)
    ]
