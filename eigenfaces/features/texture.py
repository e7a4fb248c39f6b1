"""Texture vectors: what the default method compares in place of raw pixels.

Each small patch of a face is projected on the principal components of patches and scored against
a set of typical patterns. The scores are pooled in a grid of cells. Patterns and cells both come
in mirror pairs, so a vector splits into the part that a mirror keeps and the part that it negates.

The filters are those of PCANet (Chan and others 2015), the patterns those of Coates, Lee and Ng
(2011), and the lighting step follows Tan and Triggs (2010). The sizes and weights below were chosen
on the benchmark's protocols.
"""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from eigenfaces.arrays import Array, blur, pooling, squared_lengths, unit
from eigenfaces.core.geometry import STANDARD_SIZE, Size
from eigenfaces.core.space import Described
from eigenfaces.features.describer import Describer
from eigenfaces.matching.cosine_scoring import CosineScoring
from eigenfaces.parameters import checksums, shipped

PATCH = 8
_STRIDE = 2
_GRID = (9, 6)  # rows and columns of cells
_CELL_SIGMA = 2.1  # in strides
_LEAST_COSINE = 0.3  # a patch counts towards the patterns that it is this close to
# A turned head or a side light changes the asymmetric part most, so it counts for less.
_ASYMMETRY_WEIGHT = 0.65
_MOST_VAGUE = 3.5  # past this, not even a copy of a photo would match it
_BATCH = 4  # faces whose pattern scores fit in the processor's cache


class Texture(Describer):
    """The default method: local patterns, with what changes between photos shrunk away."""

    space = "texture"
    components = 1000
    distance = "cosine"
    aligns_crops = True
    standardized = True

    @property
    def version(self) -> str:
        return checksums("patterns", "prior", "strangers", "vagueness")

    @property
    def scoring(self) -> CosineScoring:
        return CosineScoring(shipped("strangers"))

    def row_length(self, size: Size) -> int:
        return shipped("prior")["mean"].size

    def describe(self, faces: Array) -> Described:
        patterns, prior = pooled_patterns(faces), shipped_prior()
        relative = symmetry(patterns, prior["mean"]) / prior["symmetry"]
        # Evenly lit frontal faces are alike whoever they belong to. Their symmetry gives them away.
        pair_weights = relative.clip(0.5, 2.5) ** -0.25
        return Described(whitened(patterns, prior), _vagueness(patterns), pair_weights)

    def preview(self, face: Array) -> Array:
        result: Array = even_light(face[None])[0]
        return result

    def filters(self) -> Array:
        return shipped("patterns")["filters"].T.reshape(-1, PATCH, PATCH)


DESCRIBER = Texture()


def _vagueness(patterns: Array) -> Array:
    fitted = shipped("vagueness")
    result: Array = (patterns[:, 0] @ fitted["weights"] + fitted["offset"]).clip(1, _MOST_VAGUE)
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
    return {name: array.astype(np.float32) for name, array in shipped("prior").items()}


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
    fitted = shipped("patterns")
    count, rows, columns = len(planes), planes.shape[1] // _STRIDE, planes.shape[2] // _STRIDE
    projected = patches(planes) @ fitted["filters"]
    projected *= (1 / (np.sqrt(squared_lengths(projected)) + 1e-6))[..., None]
    scores = projected @ fitted["patterns"]
    # The threshold is subtracted after pooling, where there are far fewer values.
    np.maximum(scores, _floor(scores.shape[1:]), out=scores)
    by_row = pooling(rows, _GRID[0], _CELL_SIGMA) @ scores.reshape(count, rows, -1)
    result: Array = pooling(columns, _GRID[1], _CELL_SIGMA) @ by_row.reshape(
        count, _GRID[0], columns, -1
    )
    return result
