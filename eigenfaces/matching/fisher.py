"""Fisher's discriminant with a ridge: one direction a person, compared by cosine.

After the Fisherfaces of Belhumeur, Hespanha and Kriegman (1997), but with no common subspace.
"""

import numpy as np

from eigenfaces.arrays import Array, group_means, unit
from eigenfaces.core.space import Signatures

_RIDGE = 0.4  # times the mean squared length of a face; chosen on the benchmark's protocols
_BLOCK = 5000  # faces


def directions(gallery: Signatures, labels: Array, ridges: float = 1) -> Array:
    """Unit rows (people, components): each person's mean, times the inverse of the scatter.

    The scatter holds what varies within a person, and each person's mean once. So a direction
    avoids both the ways in which photos differ and what other people look like. `ridges`
    is a factor on the ridge.
    """
    means = group_means(gallery.coordinates, labels)
    scatter = means.T @ means
    for start in range(0, len(labels), _BLOCK):
        some = slice(start, start + _BLOCK)
        within = gallery.coordinates[some] - means[labels[some]]
        scatter += within.T @ within
    scatter[np.diag_indices_from(scatter)] += ridges * _RIDGE * np.mean(gallery.lengths**2) + 1e-12
    if len(means) > len(scatter):  # numpy solves in float64, which is slow for so many people
        return unit(means @ np.linalg.inv(scatter))
    return unit(np.linalg.solve(scatter, means.T).T)


def cosines(probes: Signatures, people: Array) -> Array:
    """Shaped (probes, people). The residual counts, or any face would fit a small space well."""
    result: Array = probes.coordinates @ people.T / np.maximum(probes.lengths, 1e-12)[:, None]
    return result
