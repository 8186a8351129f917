"""Large stores, filled in minutes.

Each thought joins two sentences, and goes through the product's own capture and embedding job. Only the
model's work is saved: each sentence is embedded once, and a thought gets its sentences' token vectors and
their mean. The rest of enrichment is left out.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from unittest.mock import patch
from uuid import UUID

import numpy as np

from thoughtkeep.core.inference.embedder import Embedder, Embedding, Tokens
from thoughtkeep.core.inference.encoder import unit
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.capture.store import CapturedThought
from thoughtkeep.memory.capture.write import capture_many
from thoughtkeep.memory.index.embed import embed_thoughts
from thoughtkeep.memory.thoughts.schemas import Draft

BATCH = 500


class Composer:
    """Stands in for `Embedder.embed_passages`, embedding each distinct line once."""

    def __init__(self, embedder: Embedder) -> None:
        self._embed = embedder.embed_passages
        self._lines: dict[str, Embedding] = {}

    def __call__(self, texts: Sequence[str], *, tokens: bool = False) -> list[Embedding]:
        new = list({line for text in texts for line in text.split("\n")} - self._lines.keys())
        self._lines |= zip(new, self._embed(new, tokens=True), strict=True)
        return [self._compose(text.split("\n")) for text in texts]

    def _compose(self, lines: list[str]) -> Embedding:
        parts = [self._lines[line] for line in lines]
        tokens = [part.tokens for part in parts if part.tokens]
        starts = np.cumsum([0, *(len(line) + 1 for line in lines[:-1])], dtype=np.int32)
        joined = Tokens(
            np.concatenate([each.vectors for each in tokens]),
            np.concatenate([each.offsets + start for each, start in zip(tokens, starts, strict=True)]),
            np.concatenate([each.ids for each in tokens]),
        )
        mean = np.average([part.vector for part in parts], axis=0, weights=[len(each.ids) for each in tokens])
        return Embedding(unit(mean.astype(np.float32)), joined)


def loaded_embedder(runtime: Runtime) -> Embedder:
    """The English embedder, once it has loaded."""
    runtime.models.start()
    runtime.models.wait()
    embedder = runtime.models.embedder("en")
    if embedder is None:
        raise RuntimeError(" ".join(runtime.models.degraded("en")))
    return embedder


async def fill(tenant: Tenant, thoughts: Iterator[Draft], composer: Composer) -> None:
    """Capture and embed. No worker may be running, or it would do the same with the real model."""
    with patch.object(loaded_embedder(tenant.runtime), "embed_passages", composer):
        while batch := list(islice(thoughts, BATCH)):
            outcomes = await capture_many(tenant, batch)
            ids: list[UUID] = [each.thought.id for each in outcomes if isinstance(each, CapturedThought)]
            await embed_thoughts(tenant, ids)
            async with tenant.transaction() as db:
                await db.run("UPDATE thought SET enriched_version = version WHERE id = ANY(:ids)", ids=ids)
                await db.run("DELETE FROM job")
