"""The gist model: a sentence model adapted to personal notes, and the heads that read its vector."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from thoughtkeep.core.inference.embedder import Embedder
from thoughtkeep.core.inference.encoder import Encoder, Floats, unit
from thoughtkeep.core.inference.passages import Range
from thoughtkeep.language.traits import FLAGS, KINDS, PAIR_TOKENS, TOPICS

ADAPTERS = Path(__file__).with_name("adapters")
PASSAGE_TOKENS = 128
PASSAGE_OVERLAP = 16

_FLAGS_FROM = len(KINDS)
_TOPICS_FROM = _FLAGS_FROM + len(FLAGS)
_SLOT_FROM = _TOPICS_FROM + len(TOPICS)


@dataclass(frozen=True, slots=True)
class Traits:
    """What the heads say of one text, or in rows of several. All but the slot are probabilities."""

    values: Floats

    def kind(self, *names: str) -> Floats:
        return np.asarray(self.values[..., [KINDS.index(name) for name in names]].sum(axis=-1))

    def flag(self, name: str) -> Floats:
        return self.values[..., _FLAGS_FROM + FLAGS.index(name)]

    @property
    def lasting(self) -> Floats:
        """That it states something which holds until it changes."""
        return self.kind("fact", "preference", "plan")

    @property
    def topics(self) -> Floats:
        """Its topic, supposing that it is lasting."""
        return self.values[..., _TOPICS_FROM:_SLOT_FROM]

    @property
    def slot(self) -> Floats:
        """A unit vector that lies near those of other values of one fact, and a task's near its report."""
        return self.values[..., _SLOT_FROM:]

    def pack(self) -> bytes:
        return self.values.astype("<f2").tobytes()

    @classmethod
    def unpack(cls, packed: bytes) -> "Traits":
        return cls(np.frombuffer(packed, "<f2").astype(np.float32))

    @classmethod
    def stack(cls, rows: Sequence["Traits"]) -> "Traits":
        return cls(np.stack([row.values for row in rows]))

    @classmethod
    def unpack_rows(cls, packed: Sequence[bytes]) -> "Traits":
        """Without the slots, which are most of the work and of no use in ranking."""
        rows = np.frombuffer(b"".join(packed), "<f2").reshape(len(packed), -1)
        return cls(rows[:, :_SLOT_FROM].astype(np.float32))


@dataclass(frozen=True, slots=True)
class Gist:
    vector: Floats
    """A question's lies near those of the notes that answer it."""
    traits: Traits
    asks: Floats
    """For a question, the probability of each of `language.traits.ASKS`."""


class GistModel:
    """Its methods block, so call them from a thread."""

    def __init__(self, adapter: Path, encoder: Encoder) -> None:
        self.adapter = adapter.stem
        # The texts of a batch share one int8 scale, so what is concluded of one would depend on the others.
        encoder.batch_tokens = 0
        self._encoder, self._embedder = encoder, Embedder(encoder)
        with np.load(adapter) as arrays:
            heads = (name for name in arrays if not name.endswith((".up", ".down")))
            self._heads = {name: arrays[name].astype(np.float32) for name in heads}

    def of_question(self, text: str) -> Gist:
        """At once, in the calling thread."""
        return self._read(self._embedder.embed_query(text).vector)

    def of_passages(self, texts: Sequence[str]) -> list[Gist]:
        """On every core, at low priority."""
        return [self._read(each.vector) for each in self._embedder.embed_passages(texts)]

    def of_pairs(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """Reads each earlier and later text together: the logits that it outdates, and that it finishes."""
        ids = [
            each.ids[:PAIR_TOKENS] for each in self._encoder.tokenize([text for two in pairs for text in two])
        ]
        rows = [
            self._encoder.pair(earlier, later) for earlier, later in zip(ids[::2], ids[1::2], strict=True)
        ]
        logits = np.empty((len(rows), 2), np.float32)
        for index, vectors in self._encoder.run(rows, background=True):
            old, new = (unit(part.sum(axis=0)) for part in np.split(vectors, [rows[index].second or 0]))
            logits[index] = self._logits("pairs", np.concatenate([old, new, abs(old - new)]))
        return logits

    def knows(self, word: str) -> bool:
        """Whether the model has a token for the whole word, as it has for the common ones of its language."""
        return len(self._encoder.tokenize([word])[0]) == 1

    def split(self, text: str) -> list[Range]:
        return self._embedder.split(text, PASSAGE_TOKENS, PASSAGE_OVERLAP)

    def _logits(self, head: str, vector: Floats) -> Floats:
        # einsum stays on this thread; a matrix product would wake the BLAS library's own.
        return np.asarray(
            np.einsum("oi,i", self._heads[f"{head}.weight"], vector) + self._heads[f"{head}.bias"]
        )

    def _read(self, pooled: Floats) -> Gist:
        vector = unit(pooled - self._heads["centre"])

        kinds, flags, topics, asks = (
            np.exp(self._logits(head, vector)) for head in ("kinds", "flags", "topics", "asks")
        )
        slot = unit(np.einsum("oi,i", self._heads["slot"], vector))
        values = np.concatenate([kinds / kinds.sum(), flags / (1 + flags), topics / topics.sum(), slot])
        return Gist(vector, Traits(values), asks / asks.sum())
