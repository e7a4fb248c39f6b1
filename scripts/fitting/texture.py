"""Fit the patch filters, the patterns, and the prior on how photos of one person differ."""

import numpy as np
from sklearn.utils.extmath import randomized_svd

from eigenfaces.arrays import Array, group_means, squared_lengths, unit
from eigenfaces.features.texture import PATCH, even_light, patches, pooled_patterns, symmetry
from fitting.background import Background
from fitting.flaws import FLAWS, flawed_sets

FILTERS = 12
PATTERNS = 96
PRIOR_DIRECTIONS = 300  # for each half of a texture vector
_SETS = 60  # of each flaw


def fit_patterns(background: Background) -> dict[str, Array]:
    sample = patches(even_light(background.faces[::3]))[:, ::5].reshape(-1, PATCH, PATCH)
    # With their mirrors among the patches, every component is exactly even or odd.
    both = np.concatenate([sample, sample[..., ::-1]]).reshape(-1, PATCH * PATCH).astype(float)
    both -= both.mean(axis=1, keepdims=True)
    variances, axes = np.linalg.eigh(both.T @ both / len(both))
    variances, axes = variances[::-1][:FILTERS], axes[:, ::-1][:, :FILTERS]
    parity = np.sign((axes.reshape(PATCH, PATCH, -1)[:, ::-1].reshape(axes.shape) * axes).sum(0))
    filters = axes / variances**0.15  # a little whitening

    # Spherical k-means in which a pattern, its negative and their mirrors form one cluster.
    points = unit(both[: len(sample)] @ filters)
    count = PATTERNS // 4
    centers = points[np.random.default_rng(0).choice(len(points), count, replace=False)]
    for _ in range(30):
        cosines = points @ np.concatenate([centers, centers * parity]).T
        cosines *= abs(cosines) == abs(cosines).max(axis=1, keepdims=True)
        sums = cosines.T @ points
        centers = unit(sums[:count] + sums[count:] * parity)
    patterns = np.concatenate([centers, -centers, centers * parity, -centers * parity])
    return {"filters": filters.astype(np.float32), "patterns": patterns.T.astype(np.float32)}


def fit_prior(background: Background) -> dict[str, Array]:
    return prior_of(background, np.ones(len(background.photos), bool))


def prior_of(background: Background, chosen: Array) -> dict[str, Array]:
    halves = pooled_patterns(background.faces[chosen])
    people = np.unique(background.people[chosen], return_inverse=True)[1]
    mean = halves.mean(axis=0)
    mean[1] = 0
    symmetric, asymmetric = (halves - mean).transpose(1, 0, 2)
    # Removing most of each person's mean leaves what varies within a person. What stays of it
    # damps traits that many people share, and that would make strangers look alike.
    within = symmetric - 0.7 * group_means(symmetric, people)[people]
    flaws = _flaw_shifts(background, chosen)
    fits = [
        randomized_svd(np.concatenate(rows), PRIOR_DIRECTIONS, random_state=0)
        for rows in zip((within, asymmetric), flaws, strict=True)
    ]
    deviations, axes = (np.stack([fit[part] for fit in fits]) for part in (1, 2))
    basis = np.round(axes * 127 / abs(axes).max(axis=2, keepdims=True))
    shrink = (1 - deviations.min() / deviations) / squared_lengths(basis)
    return {
        "mean": mean,
        "basis": basis.astype(np.int8),
        "shrink": shrink.astype(np.float32),
        "symmetry": np.median(symmetry(halves, mean), keepdims=True),
    }


def _flaw_shifts(background: Background, chosen: Array) -> Array:
    """How each flaw moves the mean face, at many strengths. Shaped (2, shifts, 2592)."""
    clean = pooled_patterns(background.faces)
    shifts = [
        weight / np.sqrt(_SETS) * (flawed - clean[some]).mean(axis=0)
        for flaw, weight in FLAWS.items()
        if weight
        for some, flawed in flawed_sets(background, chosen, flaw, _SETS)
    ]
    return np.stack(shifts, axis=1).astype(np.float32)
