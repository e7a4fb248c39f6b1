"""Gaussian blurring and pooling as matrix products, which need no scipy import."""

from functools import cache

import numpy as np

from eigenfaces.core.arrays import Array


@cache
def pooling(length: int, cells: int, sigma: float) -> Array:
    """Weights (cells, length): each row is a Gaussian around one of the evenly spaced cells."""
    centers = (np.arange(cells) + 0.5) * length / cells - 0.5
    weights = np.exp(-0.5 * ((np.arange(length) - centers[:, None]) / sigma) ** 2)
    weights[weights < 1e-6] = 0  # tiny weights make denormal products, which are slow
    result: Array = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
    return result


def blur(images: Array, sigma: float) -> Array:
    """Blur a stack shaped (n, height, width)."""
    height, width = images.shape[-2:]
    result: Array = pooling(height, height, sigma) @ images @ pooling(width, width, sigma).T
    return result
