"""One and two variables. Weights are probabilities: they sum to 1 and take no n - 1."""

import numpy as np
from scipy import stats

from eigenfaces.arrays import Array


def describe(rows: Array, weights: Array | None = None) -> dict[str, Array]:
    """Each statistic of every column of rows (n, variables). Where it is undefined, it is nan."""
    mean = np.average(rows, axis=0, weights=weights)
    squares = np.average((rows - mean) ** 2, axis=0, weights=weights)
    variance = squares if weights is not None else squares * len(rows) / (len(rows) - 1 or np.nan)
    if weights is None:
        median, mode = np.median(rows, axis=0), stats.mode(rows, axis=0).mode
    else:
        median, mode = np.transpose([_weighted_middles(column, weights) for column in rows.T])
    return {
        "mean": mean,
        "median": median,
        "mode": mode,
        "minimum": rows.min(axis=0),
        "maximum": rows.max(axis=0),
        "range": np.ptp(rows, axis=0),
        "variance": variance,
        "deviation": np.sqrt(variance),
        "coefficient_of_variation": np.sqrt(variance) / np.where(mean == 0, np.nan, abs(mean)),
    }


def modes(values: Array, weights: Array | None = None) -> list[float]:
    """The most common values. There is none if several are all equally common."""
    levels, index = np.unique(values, return_inverse=True)
    mass = np.bincount(index, weights)
    top = np.isclose(mass, mass.max(), rtol=1e-12, atol=0)
    return [] if len(levels) > 1 and top.all() else levels[top].tolist()


def sample(count: int, most: int) -> Array:
    """The indices of at most so many of `count` rows: a seeded random sample, in order."""
    return np.sort(np.random.default_rng(0).permutation(count)[:most])


def covariance(rows: Array, weights: Array | None = None) -> Array:
    ddof = 1 if weights is None else 0
    return np.atleast_2d(np.cov(rows, rowvar=False, aweights=weights, ddof=ddof))


def correlation(covariances: Array) -> Array:
    """nan for a constant variable."""
    deviations = np.sqrt(np.diag(covariances))
    deviations = np.where(deviations > 0, deviations, np.nan)
    result: Array = (covariances / deviations / deviations[:, None]).clip(-1, 1)
    return result


def _weighted_middles(column: Array, weights: Array) -> tuple[float, float]:
    """The median and the mode."""
    values, index = np.unique(column, return_inverse=True)
    mass = np.bincount(index, weights) / weights.sum()
    ends = np.searchsorted(mass.cumsum(), [0.5 - 1e-12, 0.5 + 1e-12])
    return values[ends].mean(), values[mass.argmax()]
