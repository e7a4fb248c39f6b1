"""Distances between two sets of signatures."""

import numpy as np

from eigenfaces.arrays import Array, squared_lengths, unit
from eigenfaces.core.options import Distance


def pairwise(probes: Array, gallery: Array, distance: Distance, eigenvalues: Array) -> Array:
    """Distances (probes, gallery). In float64, as near neighbors cancel most of the digits."""
    probes, gallery = probes.astype(np.float64), gallery.astype(np.float64)
    if distance.startswith("mahalanobis"):
        probes, gallery = probes / np.sqrt(eigenvalues), gallery / np.sqrt(eigenvalues)
    if distance == "manhattan":
        return np.array([abs(gallery - probe).sum(axis=1) for probe in probes])
    if distance.endswith("cosine"):
        result: Array = np.maximum(1 - unit(probes) @ unit(gallery).T, 0)
        return result
    return euclidean(probes, gallery)


def euclidean(probes: Array, gallery: Array) -> Array:
    squared = squared_lengths(probes)[:, None] + squared_lengths(gallery) - 2 * probes @ gallery.T
    result: Array = np.sqrt(np.maximum(squared, 0))
    return result


def nearest_per_person(distances: Array, labels: Array) -> Array:
    """Reduce (probes, faces) to (probes, people), for labels in rising order."""
    return np.minimum.reduceat(distances, np.flatnonzero(np.diff(labels, prepend=-1)), axis=1)
