"""Group faces by average linkage, cut where strangers would begin to join."""

import numpy as np

from eigenfaces.arrays import Array
from eigenfaces.core.options import DEFAULT_RATE
from eigenfaces.matching.calibration import Calibration, bent_quantiles, small_sample_margin

MAX_FACES = 15_000  # all pairs are held: 2 GB at this limit
_PRIOR_FACES = 15  # the shipped prior counts as much as this many faces
_BLOCK = 500


def group_numbers(vectors: Array, prior: Calibration) -> list[int | None]:
    """1 for the largest group, 2 for the next; None for a face on its own."""
    if len(vectors) < 2:
        return [None] * len(vectors)
    from scipy.cluster.hierarchy import fcluster, linkage

    distances = _condensed_distances(vectors)
    cut = 1 - _least_cosine(distances, len(vectors), prior)
    found = fcluster(linkage(distances, "average"), cut, "distance")
    _, firsts, groups, sizes = np.unique(
        found, return_index=True, return_inverse=True, return_counts=True
    )
    rank = np.argsort(np.lexsort((firsts, -sizes)))
    return [int(rank[group]) + 1 if sizes[group] > 1 else None for group in groups]


def _condensed_distances(vectors: Array) -> Array:
    """The upper triangle of the cosine distances, row by row, as scipy takes it."""
    count, end = len(vectors), 0
    distances = np.empty(count * (count - 1) // 2)
    for start in range(0, count, _BLOCK):
        for offset, row in enumerate(vectors[start : start + _BLOCK] @ vectors[start:].T, 1):
            end += len(row) - offset
            distances[end - (len(row) - offset) : end] = np.maximum(1 - row[offset:], 0)
    return distances


def _least_cosine(distances: Array, faces: int, prior: Calibration) -> float:
    """The cosine that 1% of the pairs of strangers reach in this collection.

    The less alike half of all pairs is taken to be strangers. If one person fills the collection,
    that is false, so the result is capped at what strangers reach in photos taken alike.
    """
    low, median = 1 - np.quantile(distances[:: 1 + len(distances) // 10**6], [0.84, 0.5])
    below, above = bent_quantiles(np.array([0.84, DEFAULT_RATE]), prior.skew)
    own = median + (low - median) * above / below
    cap = prior.location + prior.spread * small_sample_margin(0) * above
    trust = faces / (faces + _PRIOR_FACES)
    return float(min(cap, trust * own + (1 - trust) * cap))
