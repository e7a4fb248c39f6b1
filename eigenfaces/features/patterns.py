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
from numpy.lib.stride_tricks import sliding_window_view

from eigenfaces.arrays import Array, blur, pooling, squared_lengths, unit
from eigenfaces.parameters import shipped

PATCH = 8
_STRIDE = 2
_BATCH = 4  # faces whose pattern scores fit in the processor's cache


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
    parts = [_pool(lit[start : start + _BATCH], cells) for start in range(0, len(lit), _BATCH)]
    scores = np.sqrt(np.maximum(np.concatenate(parts) - np.float32(cells.least_cosine), 0))
    half, patterns = cells.columns // 2, scores.shape[-1]
    left = scores[:, :, :half]
    right = np.roll(scores[:, :, : half - 1 : -1], patterns // 2, axis=-1)
    halves = np.stack([left + right, left - right], axis=1)
    return unit(halves.reshape(len(lit), -1)).reshape(len(lit), 2, -1, patterns)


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
    """Overlapping patches, row by row, shaped (n, patches, PATCH * PATCH)."""
    padded = planes.take(_reflected(planes.shape[1]), 1).take(_reflected(planes.shape[2]), 2)
    windows = sliding_window_view(padded, (PATCH, PATCH), axis=(1, 2))[:, ::_STRIDE, ::_STRIDE]
    # Copying each row of a patch as one item is twice as fast as copying its values.
    copied: Array = windows.view(f"V{PATCH * planes.itemsize}").copy().view(planes.dtype)
    return copied.reshape(len(planes), -1, PATCH * PATCH)


@cache
def _reflected(length: int) -> Array:
    """The indices that pad an axis for the patches at its ends."""
    return np.pad(np.arange(length), (PATCH - _STRIDE) // 2, mode="reflect")


@cache
def _floor(shape: tuple[int, ...], value: float) -> Array:
    """numpy's maximum is vectorized for two arrays, but not for an array and a number."""
    return np.full(shape, value, np.float32)


def _pool(planes: Array, cells: Pooling) -> Array:
    """Pattern scores averaged in cells, shaped (n, rows, columns, patterns)."""
    fitted = shipped("patterns")
    count, rows, columns = len(planes), planes.shape[1] // _STRIDE, planes.shape[2] // _STRIDE
    projected = patches(planes) @ fitted["filters"]
    projected *= (1 / (np.sqrt(squared_lengths(projected)) + 1e-6))[..., None]
    scores = projected @ fitted["patterns"]
    # The threshold is subtracted after pooling, where there are far fewer values.
    np.maximum(scores, _floor(scores.shape[1:], cells.least_cosine), out=scores)
    by_row = pooling(rows, cells.rows, cells.sigma) @ scores.reshape(count, rows, -1)
    by_row = by_row.reshape(count, cells.rows, columns, -1)
    result: Array = pooling(columns, cells.columns, cells.sigma) @ by_row
    return result
