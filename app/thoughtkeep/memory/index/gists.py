"""Each thought's gists: a second vector, trained on personal notes, and the traits that were read from it."""

import hashlib
from collections.abc import Sequence
from uuid import UUID

import numpy as np

from thoughtkeep.core.inference.gist import Gist, GistModel, Traits
from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.index.sections import load_openings
from thoughtkeep.memory.index.vectors import VectorSet, ensure_index, literal
from thoughtkeep.memory.thoughts.labels import open_labels

SEALED_AS = "gist.traits"
# So much of a file gets gists: all of a letter or a photo. The rest has passages only.
FILE_CHARACTERS = 8_000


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
        openings = await load_openings(db, tenant, [row.id for row in unread], FILE_CHARACTERS)
    if not unread:
        return
    rows = await tenant.runtime.in_background(_read, tenant, model, gists, unread, openings)
    async with tenant.transaction() as db:
        # One that was purged meanwhile is left out. One that was edited has queued a job of its own.
        kept = await db.column(
            "SELECT id FROM thought WHERE id = ANY(:ids) ORDER BY id FOR KEY SHARE",
            ids=[row.id for row in unread],
        )
        await db.run("DELETE FROM gist WHERE thought_id = ANY(:ids)", ids=kept)
        await db.insert_many("gist", [row for row in rows if row["thought_id"] in kept])
    await ensure_index(tenant, gists)


def _read(
    tenant: Tenant, model: GistModel, gists: VectorSet, thoughts: Sequence[Row], openings: dict[UUID, str]
) -> list[dict[str, object]]:
    pieces = []
    for thought in thoughts:
        text = tenant.keys.unseal(thought.text, "thought.text", thought.id)
        texts = [text[start:end] for start, end in model.split(text)]
        # Conclusions rest on gist 0, and on a whole one. Neither a file's name nor its text is ever that.
        first = 0 if open_labels(tenant, thought.id, thought.labels).leaves_own_words(text) else 1
        whole = len(texts) == 1
        if opening := openings.get(thought.id):
            texts += [opening[start:end] for start, end in model.split(opening)]
        pieces += [(thought, number, whole and not number, each) for number, each in enumerate(texts, first)]
    read: list[Gist] = model.of_passages([text for *_, text in pieces])
    vectors = tenant.keys.rotate(np.stack([gist.vector for gist in read]))
    return [
        {
            "thought_id": thought.id,
            "number": number,
            "version": thought.version,
            "model": gists.model,
            "whole": whole,
            "embedding": literal(vector),
            "traits": tenant.keys.seal_bytes(gist.traits.pack(), SEALED_AS, thought.id),
        }
        for (thought, number, whole, _), gist, vector in zip(pieces, read, vectors, strict=True)
    ]
