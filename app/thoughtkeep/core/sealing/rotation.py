"""A secret orthogonal transform: cosines stay as they are, but a public model's vectors no longer fit."""

import hashlib
from functools import cache

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]

# Stored vectors depend on every number and step in this file.
ROUNDS = 4
LARGEST_BLOCK = 128


class Rotation:
    """Rounds of keyed permutation, keyed sign flips and block Hadamard, for vectors of one size."""

    def __init__(self, key: bytes, size: int) -> None:
        stream = hashlib.shake_256(key + size.to_bytes(4, "big")).digest(ROUNDS * 2 * size * 8)
        draws = np.frombuffer(stream, "<u8").reshape(ROUNDS, 2, size)
        self._orders = np.argsort(draws[:, 0], kind="stable").astype(np.int32)
        self._signs = np.where(draws[:, 1] & 1, -1, 1).astype(np.int8)

    def __call__(self, vectors: Vectors) -> Vectors:
        size = vectors.shape[-1]
        rows = np.asarray(vectors, np.float32).reshape(-1, size)
        for order, signs in zip(self._orders, self._signs, strict=True):
            rows = rows[:, order] * signs
            for start, width in _blocks(size):
                rows[:, start : start + width] = rows[:, start : start + width] @ _hadamard(width)
        return rows.reshape(vectors.shape)


@cache
def _blocks(size: int) -> list[tuple[int, int]]:
    """Cover `size` places with blocks whose widths are powers of two."""
    blocks, start = [], 0
    while start < size:
        width = min(LARGEST_BLOCK, 1 << (size - start).bit_length() - 1)
        blocks.append((start, width))
        start += width
    return blocks


@cache
def _hadamard(width: int) -> Vectors:
    places = np.arange(width)
    odd = np.bitwise_count(places[:, None] & places) & 1
    return np.asarray(np.where(odd, -1, 1) / np.sqrt(width), np.float32)
