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


def at_least(values: Array, floor: float) -> Array:
    """Raise contiguous float32 values to a floor, in place.

    numpy's maximum is vectorized for two arrays, but not for an array and a number.
    """
    flat, floors = values.reshape(-1), _filled(floor)
    rest = len(flat) % len(floors)
    for part in (flat[:rest], flat[rest:].reshape(-1, len(floors))):
        np.maximum(part, floors[: part.shape[-1]], out=part)
    return values


@cache
def _filled(value: float) -> Array:
    return np.full(8192, value, np.float32)


def packed(rows: Array) -> Array:
    """Rows (n, variables) in 8 bits, each scaled to fill the range. Only their directions stay."""
    scaled = rows * (127 / (abs(rows).max(axis=1, keepdims=True) + 1e-12))
    result: Array = np.round(scaled, out=scaled).astype(np.int8)
    return result


def unpacked(rows: Array) -> Array:
    """Unit rows from `packed` ones. Their cosines are off by about 0.0001."""
    return unit(rows.astype(np.float32))


def group_sums(rows: Array, groups: Array) -> Array:
    """The sum of each group's rows, for groups numbered 0, 1, ... with none empty."""
    counts, order = np.bincount(groups), np.argsort(groups, kind="stable")
    starts = np.cumsum(counts) - counts
    # numpy's reduceat adds value by value, which is many times slower than adding whole rows.
    sums: Array = rows[order[starts]]
    for group in np.flatnonzero(counts > 1).tolist():
        sums[group] = rows[order[starts[group] : starts[group] + counts[group]]].sum(axis=0)
    return sums


def group_means(rows: Array, groups: Array) -> Array:
    """As `group_sums`, for rows of floats."""
    means = group_sums(rows, groups)
    means /= np.bincount(groups)[:, None].astype(rows.dtype)
    return means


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
