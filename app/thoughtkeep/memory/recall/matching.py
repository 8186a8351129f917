"""Matching a query against the whole pool at once: by terms, by phrases, and word by word in meaning."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from thoughtkeep.core.inference.encoder import Floats
from thoughtkeep.memory.index.sketches import word_keys, word_signs
from thoughtkeep.memory.recall.pool import Candidate

Values = NDArray[np.float64]

# A query word is held as this many vectors of signs, each fitted to what the others left over.
SIGN_PLANES = 3
_HALFVEC_HEADER = 2  # In 16-bit words.


def term_counts(pool: Sequence[Candidate], keys: Sequence[Mapping[int, float]]) -> Values:
    """How often each candidate (a row) uses each term (a column). A near word counts once, as less than 1."""
    terms = np.frombuffer(b"".join(each.terms for each in pool), "<i8")
    counts = np.frombuffer(b"".join(each.counts for each in pool), np.uint8)
    owners = np.repeat(np.arange(len(pool)), [len(each.counts) for each in pool])
    found = np.zeros((len(pool), len(keys)))
    for column, worths in enumerate(keys):
        for key, worth in sorted(worths.items(), key=lambda each: each[1]):  # The best is written last.
            places = np.flatnonzero(terms == key)
            found[owners[places], column] = counts[places] if worth == 1 else worth
    return found


def passage_vectors(pool: Sequence[Candidate]) -> Floats:
    """A row for each candidate that is embedded."""
    return _decoded([each.vector for each in pool if each.sketch and each.vector])


def gist_vectors(pool: Sequence[Candidate]) -> Floats:
    """A row for each candidate, of zeros for one that has no gist."""
    if not any(each.gist for each in pool):
        return np.zeros((len(pool), 0), np.float32)
    blank = bytes(max(len(each.gist or b"") for each in pool))
    return _decoded([each.gist or blank for each in pool])


def _decoded(sent: Sequence[bytes]) -> Floats:
    halves = np.frombuffer(b"".join(sent), ">f2").reshape(len(sent), -1)
    return halves[:, _HALFVEC_HEADER:].astype(np.float32)


def cosines(vectors: Floats, direction: Floats, centre: Floats) -> Values:
    """The cosine between `direction` and each vector as seen from `centre`."""
    offsets = vectors - centre
    lengths = np.sqrt(np.einsum("nd,nd->n", offsets, offsets) * (direction @ direction))
    return np.asarray(np.einsum("nd,d->n", offsets, direction) / np.maximum(lengths, 1e-6), np.float64)


def phrase_shares(pool: Sequence[Candidate], terms: Sequence[str]) -> Values:
    """The share of the query's pairs of adjacent words that each candidate's passage has too."""
    keys = word_keys(terms)
    pairs = {keys[at : at + 4] for at in range(0, len(keys) - 2, 2)}
    passages = [each.sketch.word_keys if each.sketch else b"" for each in pool]
    shared = np.zeros(len(pool))
    for pair in pairs:
        shared += [passage.find(pair) >= 0 for passage in passages]  # For bytes, `in` is slower.
    return shared / max(len(pairs), 1)


def word_matches(pool: Sequence[Candidate], words: Floats) -> Values:
    """For each candidate (a row), the cosine of its closest word to each query word (a column).

    It counts differing bits, which is quicker than unpacking the signs and multiplying.
    """
    planes, scales = [], []
    for _ in range(SIGN_PLANES):
        scale = np.abs(words).mean(axis=1, keepdims=True)
        planes.append(word_signs(words))
        scales.append(scale)
        words = words - np.where(words > 0, scale, -scale)
    asked = np.concatenate(planes)
    size, columns = words.shape[1], asked.shape[1]

    signs = [each.sketch.signs if each.sketch else b"" for each in pool]
    stored = np.frombuffer(b"".join(signs), np.uint64).reshape(-1, columns).T.copy()
    differing = np.zeros((len(asked), stored.shape[1]), np.uint16)
    for column in range(columns):
        differing += np.bitwise_count(asked[:, column, None] ^ stored[column])
    distances = (np.concatenate(scales) * differing).reshape(SIGN_PLANES, len(words), -1).sum(axis=0)

    lengths = np.array([len(each) for each in signs]) // (8 * columns)
    worded = lengths > 0
    matches = np.zeros((len(pool), len(words)))
    if worded.any():
        closest = np.minimum.reduceat(distances, (np.cumsum(lengths) - lengths)[worded], axis=1)
        matches[worded] = ((size * sum(scales) - 2 * closest) / np.sqrt(size)).T
    return matches
