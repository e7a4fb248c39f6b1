"""The three scalings."""

import numpy as np

from eigenfaces.arrays import Array
from eigenfaces.core.options import Scaling
from eigenfaces.core.space import Scaler


def fit_scaler(rows: Array, scaling: Scaling | None, weights: Array | None = None) -> Scaler:
    """`None` is for rows that arrive standardized. Only float32 rows are worked on in float32."""
    dtype = np.float32 if rows.dtype == np.float32 else np.float64
    mean, scale = np.zeros(rows.shape[1], dtype), np.ones(rows.shape[1], dtype)
    if scaling in ("standardize", "center"):
        mean = (
            rows.mean(axis=0, dtype=np.float64).astype(dtype) if weights is None else weights @ rows
        )
        varies = rows.max(axis=0) > rows.min(axis=0)
        mean[~varies] = rows[0, ~varies]  # exactly, or rounding would pass for variance
    if scaling == "standardize" and len(rows) > 1:
        squares = np.zeros_like(mean)
        for start in range(0, len(rows), 16):  # blocks that stay in the processor's cache
            centered = rows[start : start + 16] - mean
            weighted = centered if weights is None else centered * weights[start : start + 16, None]
            squares += np.einsum("ij,ij->j", weighted, centered)
        # A constant variable has no deviation to divide by, and is left at its scale.
        scale[varies] = np.sqrt(squares[varies] / (len(rows) - 1 if weights is None else 1))
    return Scaler(mean, scale, scaling == "per-image")
