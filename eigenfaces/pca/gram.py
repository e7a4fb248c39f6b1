"""Exact principal components, from the smaller of the Gram and covariance matrices.

The way through the Gram matrix is that of Sirovich and Kirby (1987) and Turk and Pentland (1991).
"""

import numpy as np

from eigenfaces.arrays import Array, squared_lengths
from eigenfaces.core.space import FaceSpace, Scaler, Signatures, outside

# An eigenvalue below this share of the largest is rounding error, for float32 and float64.
_NULL_SHARE = {4: 1e-6, 8: 1e-12}


def fit_space(
    rows: Array,
    scaler: Scaler,
    count: int | None = None,
    variance: float | None = None,
    weights: Array | None = None,
) -> tuple[FaceSpace, Signatures]:
    """Decompose rows (n, variables). Returns the space and the rows' own signatures.

    It keeps at most `count` components, and no more than reach the share `variance`.
    Probability `weights` take the place of the divisor n - 1.
    """
    scaled = scaler.apply(rows)
    if weights is not None:
        scaled *= np.sqrt(weights * (len(rows) - 1))[:, None]
    wide = len(scaled) <= scaled.shape[1]
    product = scaled @ scaled.T if wide else scaled.T @ scaled
    values, vectors = np.linalg.eigh(product)
    values, vectors = values[::-1].astype(np.float64), vectors[:, ::-1]
    total = float(np.trace(product, dtype=np.float64))

    kept = how_many(values, total, scaled.itemsize, count, variance)
    values, vectors = values[:kept], np.ascontiguousarray(vectors[:, :kept])

    if wide:
        # For a Gram eigenvector v with eigenvalue s^2, X'v / s is a unit covariance eigenvector.
        lengths = np.sqrt(values).astype(scaled.dtype)
        components, coordinates = (vectors / lengths).T @ scaled, vectors * lengths
    else:
        components, coordinates = np.ascontiguousarray(vectors.T), scaled @ vectors
    flips = signs(components)
    components *= flips[:, None]
    coordinates *= flips
    divisor = max(len(rows) - 1, 1)
    space = FaceSpace(
        scaler, components, values / divisor, total / divisor, "gram" if wide else "covariance"
    )
    if weights is not None:
        return space, space.project(rows)
    return space, Signatures(coordinates, outside(squared_lengths(scaled), coordinates))


def how_many(
    values: Array, total: float, itemsize: int, count: int | None, variance: float | None
) -> int:
    """How many of these falling eigenvalues to keep."""
    kept = int((values > _NULL_SHARE[itemsize] * max(values[0], 0)).sum())
    if variance is not None and variance < 1:
        kept = min(kept, int(np.searchsorted(np.cumsum(values[:kept]), variance * total)) + 1)
    return min(kept, count or kept)


def signs(components: Array) -> Array:
    """Make each component's largest entry positive, as scikit-learn does."""
    return np.where(components.max(axis=1) >= -components.min(axis=1), 1, -1).astype(np.int8)
