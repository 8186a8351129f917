"""Lay vectors out in two or three dimensions, so that neighbours stay neighbours.

The principal components give the broad shape. Then, as in UMAP, each point is pulled towards its nearest
neighbours and pushed from random others, which draws the topics apart.
"""

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]

SEED = 8421
NEIGHBOURS = 4
STRANGERS = 12
EPOCHS = 200
START_RADIUS = 6.0
FIRST_STEP = 0.4
REPULSION = 1.0


def positions_of(vectors: Matrix, dimensions: int) -> Matrix:
    """One point for each row, within -1 to 1 on every axis. The same rows give the same points."""
    centred = vectors - vectors.mean(axis=0)
    centred /= np.linalg.norm(centred, axis=1, keepdims=True) + 1e-9
    random = np.random.default_rng(SEED)
    # The jitter parts thoughts with one vector, which no force could tell apart.
    points = random.normal(0, 0.01, (len(vectors), dimensions)).astype(np.float32)
    similarity = centred @ centred.T
    points += START_RADIUS * _scaled(_principal_components(similarity, dimensions, random))
    if len(points) > NEIGHBOURS:
        np.fill_diagonal(similarity, -np.inf)
        _settle(points, np.argpartition(-similarity, NEIGHBOURS, axis=1)[:, :NEIGHBOURS], random)
    return _scaled(points)


def _principal_components(similarity: Matrix, dimensions: int, random: np.random.Generator) -> Matrix:
    """A few rounds of subspace iteration: a start need not be exact."""
    axes = random.normal(size=(len(similarity), dimensions)).astype(np.float32)
    for _ in range(10):
        basis = np.linalg.qr(similarity @ axes).Q
        axes[:, : basis.shape[1]] = basis
    return axes


def _settle(points: Matrix, neighbours: NDArray[np.intp], random: np.random.Generator) -> None:
    count, dimensions = points.shape
    for step in np.linspace(FIRST_STEP, 0, EPOCHS, dtype=np.float32):
        towards = points[neighbours] - points[:, None]
        pull = towards / (1 + np.square(towards).sum(axis=2, keepdims=True))
        away = points[:, None] - points[random.integers(count, size=(count, STRANGERS))]
        squared = np.square(away).sum(axis=2, keepdims=True)
        push = REPULSION * away / ((0.1 + squared) * (1 + squared))
        points += step * (pull.sum(axis=1) + push.sum(axis=1))
        for axis in range(dimensions):
            points[:, axis] -= step * np.bincount(neighbours.ravel(), pull[..., axis].ravel(), count)


def _scaled(points: Matrix) -> Matrix:
    centred = points - (points.min(axis=0) + points.max(axis=0)) / 2
    scaled: Matrix = centred / (np.abs(centred).max() or 1)
    return scaled
