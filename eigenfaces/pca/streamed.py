"""Principal components of many rows, a block at a time: seeded subspace iteration.

Each pass multiplies a thin basis by the covariance matrix without ever forming it, so time grows
with the number of rows and nothing of the size rows x variables is held. After Halko, Martinsson
and Tropp (2011), "Finding structure with randomness".
"""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from eigenfaces.arrays import Array, squared_lengths
from eigenfaces.core.options import Scaling
from eigenfaces.core.space import FaceSpace, Scaler, Signatures, outside
from eigenfaces.parallel.batches import Items, Progress, in_batches
from eigenfaces.parallel.cores import blas_on_all_cores
from eigenfaces.pca.gram import how_many, signs
from eigenfaces.pca.standardize import fit_scaler

Result = TypeVar("Result")

_BLOCK_VALUES = 5_000_000
_SPARE = 50  # directions beyond those wanted; the last few of a basis are the least exact


def fit_streamed(
    items: Items,
    convert: Callable[[Items], Array] | None,
    scaling: Scaling | None,
    count: int,
    variance: float | None = None,
    progress: Progress | None = None,
) -> tuple[FaceSpace, Signatures]:
    """As `fit_space`, in float32. `convert` gives a block's rows, unless the items are rows."""
    rows_of = convert or np.asarray
    size = max(1, min(1000, _BLOCK_VALUES // rows_of(items[:1]).size))
    blocks = [items[start : start + size] for start in range(0, len(items), size)]
    whole = (
        fit_scaler(rows_of(items), scaling)
        if convert is None
        else _scaler(blocks, convert, scaling)
    )
    scaler = whole.in_float32()

    def scaled(block: Items) -> Array:
        return scaler.apply(rows_of(block))

    def each_block(work: Callable[[Array], Result]) -> Iterator[Result]:
        return in_batches(lambda one: work(scaled(one[0])), blocks, 1, progress)

    width = min(count + _SPARE, len(scaler.mean), len(items))
    basis = np.random.default_rng(0).standard_normal((len(scaler.mean), width), np.float32)
    for _ in range(2 if count > 500 else 5):  # passes are cheap while the basis is thin
        product = np.zeros_like(basis)
        for part in each_block(_times_covariance(basis)):
            product += part
        with blas_on_all_cores():
            basis = np.linalg.qr(product)[0]

    # The exact components within that basis (Rayleigh and Ritz).
    coordinates, squared = np.empty((len(items), width), np.float32), np.empty(len(items))
    small = np.zeros((width, width))
    starts = range(0, len(items), size)
    for start, (own, lengths, part) in zip(starts, each_block(_projection(basis)), strict=True):
        coordinates[start : start + size], squared[start : start + size] = own, lengths
        small += part
    with blas_on_all_cores():
        values, vectors = np.linalg.eigh(small)
        kept = how_many(values[::-1], squared.sum(), 4, count, variance)
        turn = vectors[:, ::-1][:, :kept].astype(np.float32)
        turn *= signs(turn.T @ basis.T)
        for start in starts:
            coordinates[start : start + size, :kept] = coordinates[start : start + size] @ turn
    coordinates, divisor = coordinates[:, :kept], len(items) - 1
    space = FaceSpace(
        scaler, turn.T @ basis.T, values[::-1][:kept] / divisor, squared.sum() / divisor, "streamed"
    )
    return space, Signatures(coordinates, outside(squared, coordinates))


def _times_covariance(basis: Array) -> Callable[[Array], Array]:
    return lambda rows: rows.T @ (rows @ basis)


def _projection(basis: Array) -> Callable[[Array], tuple[Array, Array, Array]]:
    def work(rows: Array) -> tuple[Array, Array, Array]:
        own = rows @ basis
        return own, squared_lengths(rows), own.T @ own

    return work


def _scaler(
    blocks: list[Items], convert: Callable[[Items], Array], scaling: Scaling | None
) -> Scaler:
    if scaling != "center":
        assert scaling != "standardize"  # converted rows arrive standardized
        return fit_scaler(convert(blocks[0][:1]), scaling)
    means = list(in_batches(lambda one: convert(one[0]).mean(axis=0), blocks, 1))
    sizes = np.array(list(map(len, blocks)))
    return fit_scaler(np.array(means), scaling, sizes / sizes.sum())
