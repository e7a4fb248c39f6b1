"""Texture: what the default method compares in place of raw pixels.

A face is seen twice: as it was cut, and warped to the mean shape. The local patterns of both views
are standardized with a shipped prior, which shrinks what differs between photos of one person.
The sizes and weights below were chosen on the benchmark's protocols.
"""

from collections.abc import Mapping
from functools import cache

import numpy as np

from eigenfaces.arrays import Array, pooling, squared_lengths, unit
from eigenfaces.core.faces import Cuts
from eigenfaces.core.geometry import STANDARD_SIZE, Frame, Size
from eigenfaces.core.space import Described
from eigenfaces.features.describer import Describer
from eigenfaces.features.patterns import PATCH, Pooling, even_light, pooled_patterns
from eigenfaces.features.shape import Sampler, shipped_shapes
from eigenfaces.loader import flatten
from eigenfaces.matching.cosine_scoring import CosineScoring
from eigenfaces.matching.strangers import Strangers
from eigenfaces.parameters import checksums, shipped

INNER_FACE = Frame(-0.58, -0.66, 0.58, 0.83)  # what the shape-free view shows
# The shape-free view can have finer cells, as its features keep their places. The plain one is
# the more robust against hard light.
_PLAIN, _SHAPE_FREE = Pooling(9, 6, 2.0, 1.2, 0.25), Pooling(12, 8, 1.4, 2.0, 0.15)
_BORDER = _PLAIN.rows * _PLAIN.columns // 2
VIEWS = {"plain": slice(0, _BORDER), "shape_free": slice(_BORDER, None)}  # of a face's cells
_PLAIN_WEIGHT = 0.7  # against 1 for the shape-free view
# The plain view's corners show the backdrop, which strangers may share.
_CORNERS, _CORNER_WEIGHT = np.array([0, _BORDER - _PLAIN.columns // 2]), 0.3
_BLACK = 0.12  # of a face's brightest pixel
_ASYMMETRY_WEIGHT = 0.6  # a turned head or a side light changes that half most
_COMPRESSION = 0.6  # a power that keeps a few strong values from deciding
_GRAIN_SLOPE = 0.33  # brings the log of a squared distance to the scale of the known flaws
_BATCH = 50  # faces at a time, which bounds the memory

# How the log of a face's vagueness grows. The benchmark's `ablations` part supports each.
SYMMETRY_SLOPE = 1.5  # with its likeness to its mirror: plain, frontal portraits are all alike
FLAW_SLOPE = 1.0  # with what the fitted regression sees of blur, bands or a cover


class Texture(Describer):
    """The default method."""

    space = "texture"
    components = 1000
    distance = "cosine"
    aligns_crops = True
    standardized = True

    @property
    def version(self) -> str:
        return checksums("shape", "patterns", "prior", "vagueness", "strangers")

    @property
    def scoring(self) -> CosineScoring:
        return CosineScoring(Strangers(*shipped("strangers")["tail"].tolist()))

    def row_length(self, size: Size) -> int:
        return shipped("prior")["mean"].size

    def describe(self, faces: Cuts) -> Described:
        pixels = flatten(faces.pixels)
        shadow = (pixels < (_BLACK * pixels.max(axis=1, keepdims=True)).astype(np.uint8)).mean(
            axis=1
        )
        return from_patterns(both_views(faces), _shipped_prior(), shipped("vagueness"), shadow)

    def preview(self, face: Cuts) -> Array:
        result: Array = even_light(shape_free(face), _SHAPE_FREE.light)[0]
        return result

    def filters(self) -> Array:
        return shipped("patterns")["filters"].T.reshape(-1, PATCH, PATCH)


DESCRIBER = Texture()


def both_views(faces: Cuts) -> Array:
    """The pooled patterns of both views, shaped (n, 2 halves, cells, patterns)."""
    parts = []
    for start in range(0, len(faces), _BATCH):
        some = Cuts(_in_standard_size(faces.pixels[start : start + _BATCH]), faces.frame)
        plain = pooled_patterns(some.pixels, _PLAIN)
        parts.append(np.concatenate([plain, pooled_patterns(shape_free(some), _SHAPE_FREE)], 2))
    return np.concatenate(parts)


def shape_free(faces: Cuts) -> Array:
    """The inner faces, warped to the mean shape: (n, 72, 56)."""
    sampler = Sampler(_in_standard_size(faces.pixels), faces.frame)
    return sampler.warped(_inner_grid(), shipped_shapes().coordinates(sampler))


def from_patterns(
    patterns: Array,
    prior: Mapping[str, Array],
    flaws: Mapping[str, Array],
    shadow: Array | float = 0,
) -> Described:
    """Rows of unit length, from `both_views` and the fitted parameters."""
    values = whitened(patterns, prior)
    symmetric, asymmetric = np.einsum("nhcp,nhcp->hn", values, values)
    mirror_cosines = (symmetric - asymmetric) / (symmetric + asymmetric + 1e-12)
    flawed = np.maximum(how_flawed(patterns, flaws), shadow / 2)
    vagueness = np.exp(
        SYMMETRY_SLOPE * mirror_cosines.clip(0) + FLAW_SLOPE * flawed, dtype=np.float32
    )
    return Described(as_rows(values, shadow), vagueness)


def how_flawed(patterns: Array, flaws: Mapping[str, Array]) -> Array:
    """From 0 to 1 for each face of `both_views`: how blurred, banded or covered it is."""
    known = patterns[:, 0].reshape(len(patterns), -1) @ flaws["weights"] + flaws["offset"]
    # Stripes or a raster that the regression has never seen still give an unusual grain.
    unusual = squared_lengths((grain(patterns) - flaws["grain_mean"]) @ flaws["grain_axes"])
    result: Array = np.maximum(known, _GRAIN_SLOPE * np.log(unusual + 1e-12)).clip(0, 1)
    return result


def grain(patterns: Array) -> Array:
    """What all cells of the plain view share, shaped (n, 2 * patterns)."""
    result: Array = patterns[:, :, VIEWS["plain"]].mean(axis=2).reshape(len(patterns), -1)
    return result


def deviations(patterns: Array, prior: Mapping[str, Array]) -> Array:
    """Standardized patterns, less what all cells of a view share: the photo's grain or blur."""
    values: Array = (patterns - prior["mean"]) * prior["scale"]
    for cells in VIEWS.values():
        values[:, :, cells] -= values[:, :, cells].mean(axis=2, keepdims=True)
    return values


def whitened(patterns: Array, prior: Mapping[str, Array]) -> Array:
    """The `deviations`, with the directions shrunk in which photos of one person differ."""
    values = deviations(patterns, prior)
    for name, cells in VIEWS.items():
        view, basis = values[:, :, cells], prior[f"{name}.basis"]
        halves = view.reshape(len(view), 2, -1).transpose(1, 0, 2)
        shrunk = (halves @ basis.transpose(0, 2, 1) * prior[f"{name}.shrink"][:, None]) @ basis
        view -= shrunk.transpose(1, 0, 2).reshape(view.shape)
    return values


def as_rows(values: Array, shadow: Array | float = 0) -> Array:
    """Flatten `whitened` values, with every cell counting about alike. It changes `values`.

    `shadow` is each face's share of black pixels. There its shape cannot be made out.
    """
    values[:, 1] *= _ASYMMETRY_WEIGHT
    rows = []
    weights = (
        _PLAIN_WEIGHT,
        np.clip(1.3 - 2 * np.reshape(shadow, (-1, 1)), 0.2, 1, dtype=np.float32),
    )
    for cells, weight in zip(VIEWS.values(), weights, strict=True):
        view = values[:, :, cells]
        strength = np.sqrt(np.einsum("nhcp,nhcp->nc", view, view))
        strength += 0.2 * strength.mean(axis=1, keepdims=True) + 1e-12
        view = view / strength[:, None, :, None]
        view *= np.exp((_COMPRESSION - 1) * np.log(abs(view) + 1e-12))
        if cells == VIEWS["plain"]:
            view[:, :, _CORNERS] *= _CORNER_WEIGHT
        rows.append(weight * unit(view.reshape(len(view), -1)))
    return unit(np.concatenate(rows, axis=1))


def _in_standard_size(faces: Array) -> Array:
    if faces.shape[:0:-1] == STANDARD_SIZE:
        return faces
    rows, columns = (
        pooling(have, want, 0.45 * max(1, have / want))
        for have, want in zip(faces.shape[1:], STANDARD_SIZE[::-1], strict=True)
    )
    result: Array = (rows @ faces.astype(np.float32) @ columns.T).round().astype(np.uint8)
    return result


@cache
def _inner_grid() -> Array:
    return shipped_shapes().grid(INNER_FACE, STANDARD_SIZE)


@cache
def _shipped_prior() -> dict[str, Array]:
    """A basis is stored as 8-bit rows; its `shrink` allows for their lengths."""
    return {name: array.astype(np.float32) for name, array in shipped("prior").items()}
