"""A passage's sketch: what ranking needs to know of it, packed small and read only by Python.

Most of it is the sign of each dimension of each word's vector, 48 bytes a word for the default model.
"""

import struct
import zlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from thoughtkeep.core.inference.embedder import Tokens
from thoughtkeep.core.inference.encoder import Floats
from thoughtkeep.language.words import content_words

SEALED_AS = "passage.sketch"
ANY_VERSION = 0
"""The version of a vector of a file, which no edit changes."""

# A run of letters that the model does not know is one token, however many words it holds.
MOST_WORDS = 512

_HEADER = struct.Struct("<IIIH?HH")


class Sketch(NamedTuple):
    """`start` and `end` lie in that `version` of the thought, and are both 0 for a gloss."""

    version: int
    start: int
    end: int
    novelty: int
    """How many terms the thought was the first to use."""
    opens_thread: bool
    cues: int
    word_keys: bytes
    """Two bytes for each word, in order: enough to find a phrase."""
    signs: bytes

    def pack(self) -> bytes:
        novelty = min(self.novelty, 0xFFFF)
        header = (
            self.version,
            self.start,
            self.end,
            novelty,
            self.opens_thread,
            self.cues,
            len(self.word_keys),
        )
        return _HEADER.pack(*header) + self.word_keys + self.signs

    @classmethod
    def unpack(cls, packed: bytes) -> "Sketch":
        version, start, end, novelty, opens, cues, keys = _HEADER.unpack_from(packed)
        split = _HEADER.size + keys
        return cls(version, start, end, novelty, opens, cues, packed[_HEADER.size : split], packed[split:])


def word_keys(terms: Iterable[str]) -> bytes:
    """A short hash of each term, for `Sketch.word_keys`."""
    return np.array([zlib.crc32(term.encode()) & 0xFFFF for term in terms], "<u2").tobytes()


def word_vectors(text: str, tokens: Tokens, language: str) -> tuple[list[str], Floats]:
    """The terms of a text's content words, and for each the mean vector of its tokens."""
    words = content_words(text, language)[:MOST_WORDS]
    firsts = np.searchsorted(tokens.offsets[:, 1], [word.start for word in words], side="right")
    lasts = np.searchsorted(tokens.offsets[:, 0], [word.end for word in words], side="left")
    places = np.arange(len(tokens.vectors))
    covers = ((places >= firsts[:, None]) & (places < lasts[:, None])).astype(np.float32)
    read = lasts > firsts  # The model reads only so many tokens.
    shares = covers[read] / (lasts - firsts)[read, None].astype(np.float32)
    terms = [word.term for word, kept in zip(words, read, strict=True) if kept]
    return terms, np.einsum("wt,td->wd", shares, tokens.vectors)


def word_signs(vectors: Floats) -> NDArray[np.uint64]:
    """The sign of each dimension of each vector, 64 to a column."""
    packed = np.packbits(vectors > 0, axis=1)
    padded = np.zeros((len(packed), -(-packed.shape[1] // 8) * 8), np.uint8)
    padded[:, : packed.shape[1]] = packed
    return padded.view(np.uint64)
