"""Sentence vectors, and on request a vector for each token."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding

from thoughtkeep.core.inference.encoder import Encoder, Floats, unit
from thoughtkeep.core.inference.passages import Range, passage_ranges


@dataclass(frozen=True, slots=True)
class Tokens:
    """A text's own tokens, without the model's markers and prefix.

    `vectors` has a row for each, as the model gave it; `offsets` has its start and end in the text.
    """

    vectors: Floats
    offsets: NDArray[np.int32]
    ids: NDArray[np.int32]


@dataclass(frozen=True, slots=True)
class Embedding:
    """A text's unit vector, and its tokens if they were asked for."""

    vector: Floats
    tokens: Tokens | None = None


class Embedder:
    """A local sentence model. Its methods block, so call them from a thread."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self.name = encoder.manifest.name
        self.dimensions = encoder.manifest.dimensions
        (prefix,) = encoder.tokenize([encoder.manifest.passage_prefix])
        self.max_tokens = encoder.manifest.max_tokens - len(prefix) - 2

    def embed_query(self, text: str, *, tokens: bool = False) -> Embedding:
        """Embed a question at once, in the calling thread."""
        return self._embed([text], self._encoder.manifest.query_prefix, tokens, background=False)[0]

    def embed_passages(self, texts: Sequence[str], *, tokens: bool = False) -> list[Embedding]:
        """Embed texts on every core, at low priority. What lies past `max_tokens` is left out."""
        return self._embed(texts, self._encoder.manifest.passage_prefix, tokens, background=True)

    def split(self, text: str, size: int, overlap: int = 0) -> list[Range]:
        """The start and end in `text` of passages of at most `size` tokens; always at least one."""
        offsets = self._encoder.tokenize([text])[0].offsets
        return passage_ranges(text, offsets, min(size, self.max_tokens), overlap)

    def _embed(self, texts: Sequence[str], prefix: str, tokens: bool, *, background: bool) -> list[Embedding]:
        encodings = self._encoder.tokenize([prefix + text for text in texts])
        rows = [self._encoder.row(encoding.ids) for encoding in encodings]
        found = {}
        for index, vectors in self._encoder.run(rows, background=background):
            pooled = vectors[0] if self._encoder.manifest.pooling == "first" else vectors.mean(axis=0)
            own = _own_tokens(vectors[1:-1], encodings[index], len(prefix)) if tokens else None
            found[index] = Embedding(unit(pooled), own)
        return [found[index] for index in range(len(texts))]


def _own_tokens(vectors: Floats, encoding: Encoding, prefix_length: int) -> Tokens:
    shifted = np.array(encoding.offsets[: len(vectors)], np.int32).reshape(-1, 2) - prefix_length
    own = shifted[:, 1] > 0
    ids = np.array(encoding.ids[: len(vectors)], np.int32)
    return Tokens(vectors[own], shifted[own].clip(min=0), ids[own])
