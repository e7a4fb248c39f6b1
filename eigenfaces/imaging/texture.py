"""Texture vectors: what the default method compares in place of raw pixels.

Each small patch of a face is projected on the principal components of patches and scored against
a set of typical patterns. The scores are pooled in a grid of cells. Patterns and cells both come
in mirror pairs, so a vector splits into the part that a mirror keeps and the part that it negates.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from eigenfaces.core.arrays import Array, squared_lengths, unit
from eigenfaces.core.geometry import STANDARD_SIZE
from eigenfaces.core.parallel import in_batches
from eigenfaces.core.shipped import parameters
from eigenfaces.imaging.blur import blur, pooling

PATCH = 8
_STRIDE = 2
_GRID = (9, 6)  # rows and columns of cells
_CELL_SIGMA = 2.1  # in strides
_LEAST_COSINE = 0.3  # a patch counts towards the patterns that it is this close to
# A turned head or a side light changes the asymmetric part most, so it counts for less.
_ASYMMETRY_WEIGHT = 0.65
_MOST_VAGUE = 3.5  # past this, not even a copy of a photo would match it
_BATCH = 4  # faces whose pattern scores fit in the processor's cache
_WORKER_BATCH = 50


class Textures(NamedTuple):
    vectors: Array  # (n, 5184), of unit length, with the prior applied
    # Faces that are blurred, overexposed or partly hidden look alike whoever they belong to.
    vagueness: Array  # (n,), from 1: by what factor such a face's cosines with strangers grow


def textures(faces: Array) -> Textures:
    """Of faces shaped (n, height, width)."""
    return _textures_of(pooled_patterns(faces))


def textures_in_batches(faces: Sequence[Array]) -> Textures:
    """`textures` of many faces, on all cores."""
    parts = in_batches(lambda some: textures(np.stack(some)), faces, _WORKER_BATCH)
    return Textures(*map(np.concatenate, zip(*parts, strict=True)))


def vagueness_in_batches(faces: Sequence[Array]) -> Array:
    """For more faces than there is room for the vectors of."""
    parts = in_batches(
        lambda some: _vagueness(pooled_patterns(np.stack(some))), faces, _WORKER_BATCH
    )
    return np.concatenate(list(parts))


def pair_textures(faces: Array) -> tuple[Array, Array]:
    """Vectors, and each face's weight on its cosines when there is no gallery to judge them by.

    Evenly lit frontal faces are alike whoever they belong to, and their symmetry gives them away.
    """
    patterns, prior = pooled_patterns(faces), shipped_prior()
    relative = symmetry(patterns, prior["mean"]) / prior["symmetry"]
    vectors, vagueness = _textures_of(patterns)
    return vectors, relative.clip(0.5, 2.5) ** -0.25 / np.sqrt(vagueness)


def _textures_of(patterns: Array) -> Textures:
    return Textures(whitened(patterns, shipped_prior()), _vagueness(patterns))


def _vagueness(patterns: Array) -> Array:
    shipped = parameters("vagueness").arrays
    result: Array = (patterns[:, 0] @ shipped["weights"] + shipped["offset"]).clip(1, _MOST_VAGUE)
    return result


def symmetry(patterns: Array, mean: Array) -> Array:
    """How much more of a face's difference from the mean is symmetric than asymmetric."""
    energies = squared_lengths(patterns - mean)
    result: Array = energies[:, 0] / (energies[:, 1] + 1e-12)
    return result


def whitened(patterns: Array, prior: dict[str, Array]) -> Array:
    """Subtract the mean, and shrink the directions in which photos of one person differ."""
    halves = (patterns - prior["mean"]).transpose(1, 0, 2)
    basis = prior["basis"]
    halves -= (halves @ basis.transpose(0, 2, 1) * prior["shrink"][:, None]) @ basis
    halves[1] *= _ASYMMETRY_WEIGHT
    return unit(np.concatenate(tuple(halves), axis=1))


@cache
def shipped_prior() -> dict[str, Array]:
    """The basis is stored as 8-bit rows; `shrink` allows for their lengths."""
    return {name: array.astype(np.float32) for name, array in parameters("prior").arrays.items()}


def pooled_patterns(faces: Array) -> Array:
    """The symmetric and asymmetric halves of each face, shaped (n, 2, 2592)."""
    lit = (even_light(faces[i : i + 4 * _BATCH]) for i in range(0, len(faces), 4 * _BATCH))
    cells = np.concatenate(
        [_pool(p[i : i + _BATCH]) for p in lit for i in range(0, len(p), _BATCH)]
    )
    cells = np.sqrt(np.maximum(cells - np.float32(_LEAST_COSINE), 0))
    half = _GRID[1] // 2
    left = cells[:, :, :half]
    right = np.roll(cells[:, :, : half - 1 : -1], cells.shape[-1] // 2, axis=-1)
    halves = np.stack([left + right, left - right], axis=1)
    return unit(halves.reshape(len(faces), -1)).reshape(len(faces), 2, -1)


def even_light(faces: Array) -> Array:
    """Remove the lighting: compress, subtract a blur, and divide by the local deviation."""
    images = faces.astype(np.float32)
    if images.shape[:0:-1] != STANDARD_SIZE:
        rows, columns = (
            pooling(have, want, 0.45 * max(1, have / want))
            for have, want in zip(images.shape[1:], STANDARD_SIZE[::-1], strict=True)
        )
        images = rows @ images @ columns.T
    images /= images.max(axis=(1, 2), keepdims=True) + 1e-3
    images = np.exp(0.2 * np.log(images + 0.004))
    detail = images - blur(images, 1.4)
    deviation = np.sqrt(blur(detail * detail, 4.0))
    result: Array = detail / (deviation + (0.7 * deviation.mean((1, 2), keepdims=True) + 1e-6))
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
def _floor(shape: tuple[int, ...]) -> Array:
    """numpy's maximum is vectorized for two arrays, but not for an array and a number."""
    return np.full(shape, _LEAST_COSINE, np.float32)


def _pool(planes: Array) -> Array:
    """Pattern scores summed in cells, shaped (n, rows, columns, patterns)."""
    shipped = parameters("patterns").arrays
    count, rows, columns = len(planes), planes.shape[1] // _STRIDE, planes.shape[2] // _STRIDE
    projected = patches(planes) @ shipped["filters"]
    projected *= (1 / (np.sqrt(squared_lengths(projected)) + 1e-6))[..., None]
    scores = projected @ shipped["patterns"]
    # The threshold is subtracted after pooling, where there are far fewer values.
    np.maximum(scores, _floor(scores.shape[1:]), out=scores)
    by_row = pooling(rows, _GRID[0], _CELL_SIGMA) @ scores.reshape(count, rows, -1)
    result: Array = pooling(columns, _GRID[1], _CELL_SIGMA) @ by_row.reshape(
        count, _GRID[0], columns, -1
    )
    return result
