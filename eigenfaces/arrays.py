"""The array type, and array arithmetic that several layers need."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def squared_lengths(rows: Array) -> Array:
    """Sum of squares along the last axis."""
    result: Array = np.einsum("...i,...i->...", rows, rows)
    return result


def unit(rows: Array) -> Array:
    """Scale the last axis to length 1. A zero vector stays zero."""
    result: Array = rows / np.maximum(np.sqrt(squared_lengths(rows)), 1e-12)[..., None]
    return result


def group_means(rows: Array, groups: Array) -> Array:
    """Mean row of each group, for groups numbered 0, 1, ... with none empty."""
    counts = np.bincount(groups)
    sums = np.add.reduceat(rows[np.argsort(groups, kind="stable")], np.cumsum(counts) - counts)
    result: Array = sums / counts[:, None].astype(rows.dtype)
    return result


def affine(rows: Array, weights: Array) -> Array:
    """Apply weights (inputs + 1, outputs), whose last row is the offset, to rows (n, inputs).

    One product a row, so that a row gets the same bits whatever batch it is in.
    """
    result: Array = (rows[:, None] @ weights[:-1])[:, 0] + weights[-1]
    return result


@cache
def pooling(length: int, cells: int, sigma: float) -> Array:
    """Weights (cells, length): each row is a Gaussian around one of the evenly spaced cells."""
    centers = (np.arange(cells) + 0.5) * length / cells - 0.5
    weights = np.exp(-0.5 * ((np.arange(length) - centers[:, None]) / sigma) ** 2)
    weights[weights < 1e-6] = 0  # tiny weights make denormal products, which are slow
    result: Array = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
    return result


def blur(images: Array, sigma: float) -> Array:
    """Gaussian blur of a stack (n, height, width), as matrix products: scipy is slow to import."""
    height, width = images.shape[-2:]
    result: Array = pooling(height, height, sigma) @ images @ pooling(width, width, sigma).T
    return result
