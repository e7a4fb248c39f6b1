"""Fit the patch filters, the patterns, and the prior on how photos of one person differ."""

import numpy as np
from sklearn.utils.extmath import randomized_svd

from eigenfaces.arrays import Array, group_means, squared_lengths, unit
from eigenfaces.features.patterns import PATCH, even_light, patches
from eigenfaces.features.texture import VIEWS, deviations
from fitting.background import Background
from fitting.flaws import FLAWS, flawed_sets

FILTERS = 10
PATTERNS = 48
PRIOR_DIRECTIONS = 240  # for each half of each view


def fit_patterns(background: Background) -> dict[str, Array]:
    lit = even_light(background.faces[::3], 2.0)
    by_face = (patches(face[None]).transpose(0, 2, 1).reshape(-1, PATCH, PATCH) for face in lit)
    sample = np.concatenate([own[::5] for own in by_face])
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
    """Fitted on the photos that the mask `chosen` selects."""
    patterns = background.patterns[chosen]
    people = np.unique(background.people[chosen], return_inverse=True)[1]
    mean = patterns.mean(axis=0)
    mean[1] = 0  # the mirrors of these faces are faces too
    prior = {"mean": mean, "scale": (patterns - mean).std(axis=0) ** -0.5}
    values = deviations(patterns, prior)
    # Removing most of each person's mean leaves what varies within a person. What stays of it
    # damps traits that many people share, and that would make strangers look alike.
    means = group_means(values[:, 0].reshape(len(values), -1), people)
    values[:, 0] -= 0.85 * means[people].reshape(values[:, 0].shape)
    values = np.concatenate([values, deviations(mean + _flaw_shifts(background, chosen), prior)])
    for name, cells in VIEWS.items():
        halves = values[:, :, cells].reshape(len(values), 2, -1).transpose(1, 0, 2)
        fits = [randomized_svd(half, PRIOR_DIRECTIONS, random_state=0) for half in halves]
        spreads, axes = (np.stack([fit[part] for fit in fits]) for part in (1, 2))
        basis = np.round(axes * 127 / abs(axes).max(axis=2, keepdims=True))
        shrink = (1 - spreads[:, -1:] / spreads) / squared_lengths(basis)
        prior |= {f"{name}.basis": basis.astype(np.int8), f"{name}.shrink": shrink}
    return prior


def _flaw_shifts(background: Background, chosen: Array) -> Array:
    """How each flaw moves the mean face, at many strengths."""
    shifts = []
    for flaw, weight in FLAWS.items():
        sets = flawed_sets(background, flaw)
        for some, flawed in sets:
            moves = (flawed - background.patterns[some])[chosen[some]]
            shifts.append(weight / len(sets) ** 0.5 * moves.mean(axis=0))
    return np.stack(shifts)
