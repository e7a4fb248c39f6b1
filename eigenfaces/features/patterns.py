"""Local patterns: what a picture of a face looks like in each cell of a grid.

Each small patch is projected on the principal components of patches and scored against a set of
typical patterns. Patterns and cells both come in mirror pairs, so the pooled scores split into the
half that a mirror keeps and the half that it negates.

The lighting step follows Tan and Triggs (2010), the filters are those of PCANet (Chan and others
2015), and the patterns those of Coates, Lee and Ng (2011). The sizes below were chosen on the
benchmark's protocols.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from eigenfaces.arrays import Array, at_least, blur, pooling, unit
from eigenfaces.parameters import shipped

PATCH = 8
_STRIDE = 2
_BATCH = 25  # faces at a time: few enough for the cache, and enough that threads seldom collide


class Pooling(NamedTuple):
    """How finely one view of a face is described."""

    rows: int  # of cells
    columns: int
    sigma: float  # of each cell's Gaussian, in strides
    light: float  # the blur, in pixels, beyond which a change of gray counts as lighting
    least_cosine: float  # a patch counts towards the patterns that it is this close to


def pooled_patterns(pictures: Array, cells: Pooling) -> Array:
    """From gray pictures (n, height, width) to halves (n, 2, cells / 2, patterns) of length 1."""
    lit = even_light(pictures, cells.light)
    count, half = len(lit), cells.columns // 2
    patterns = shipped("patterns")["patterns"].shape[1]
    scores = np.empty((count, cells.rows, cells.columns, patterns), np.float32)
    for start in range(0, count, _BATCH):
        scores[start : start + _BATCH] = _pool(lit[start : start + _BATCH], cells)
    scores -= cells.least_cosine
    np.sqrt(at_least(scores, 0), out=scores)
    left = scores[:, :, :half].copy()
    right = np.roll(scores[:, :, : half - 1 : -1], patterns // 2, axis=-1)
    halves = np.stack([left + right, left - right], axis=1)
    return unit(halves.reshape(count, -1)).reshape(count, 2, -1, patterns)


def even_light(pictures: Array, sigma: float) -> Array:
    """Remove the lighting: compress, subtract a blur, and divide by the local deviation."""
    images = pictures.astype(np.float32)
    images /= images.max(axis=(1, 2), keepdims=True) + 1e-3
    images = np.exp(0.2 * np.log(images + 0.004))
    detail = images - blur(images, sigma)
    deviation = np.sqrt(blur(detail * detail, 4.0))
    result: Array = detail / (
        deviation + (0.5 * sigma * deviation.mean((1, 2), keepdims=True) + 1e-6)
    )
    return result


def patches(planes: Array) -> Array:
    """Overlapping patches of planes (n, height, width), shaped (rows, PATCH * PATCH, n * columns).

    Each line of pixels is copied once for each place across a patch. Then the patches of one row
    are a matrix that already lies in memory, and that shares most of it with the next row's.
    """
    count, height, width = planes.shape
    lines = planes.transpose(1, 0, 2)[_reflected(height)].reshape(-1, count * width)
    copied = lines.take(_places(count, width), axis=1).reshape(len(lines) * PATCH, -1)
    shape = height // _STRIDE, PATCH * PATCH, copied.shape[1]
    strides = _STRIDE * PATCH * copied.strides[0], *copied.strides
    return np.ndarray(shape, copied.dtype, copied.data, 0, strides)


@cache
def _places(count: int, width: int) -> Array:
    """In so many lines laid end to end: each patch's first pixel, then each one's second, ..."""
    across = _reflected(width)[np.arange(PATCH)[:, None] + np.arange(0, width, _STRIDE)]
    result: Array = (across[:, None] + width * np.arange(count)[:, None]).ravel()
    return result


@cache
def _reflected(length: int) -> Array:
    """The indices that pad an axis for the patches at its ends."""
    return np.pad(np.arange(length), (PATCH - _STRIDE) // 2, mode="reflect")


def _pool(planes: Array, cells: Pooling) -> Array:
    """Pattern scores averaged in cells, shaped (n, rows, columns, patterns)."""
    fitted = shipped("patterns")
    count, rows, columns = len(planes), planes.shape[1] // _STRIDE, planes.shape[2] // _STRIDE
    projected = fitted["filters"].T @ patches(planes)
    projected *= 1 / (np.sqrt(np.einsum("rfc,rfc->rc", projected, projected)) + 1e-6)[:, None]
    scores = fitted["patterns"].T @ projected
    # The threshold is subtracted after pooling, where there are far fewer values.
    at_least(scores, cells.least_cosine)
    by_row = pooling(rows, cells.rows, cells.sigma) @ scores.reshape(rows, -1)
    pooled = by_row.reshape(-1, columns) @ pooling(columns, cells.columns, cells.sigma).T
    result: Array = pooled.reshape(cells.rows, -1, count, cells.columns).transpose(2, 0, 3, 1)
    return result
