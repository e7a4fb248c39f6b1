"""Array types, and the few array helpers that several layers need."""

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
