"""Fit how much more alike strangers look when their faces share a flaw."""

import numpy as np
from sklearn.linear_model import Ridge

from eigenfaces.arrays import Array
from eigenfaces.features.texture import as_rows, grain, whitened
from eigenfaces.parameters import shipped
from fitting.background import Background
from fitting.flaws import FLAWS, flawed_sets

_SOUND_SHARE = 0.65  # of ordinary photos, which count as having no flaw
_EXAMPLES = 32  # from each flawed set


def fit(background: Background) -> dict[str, Array]:
    """A ridge regression from one face to the log of the factor that its whole set shows."""
    clean = background.patterns
    examples, targets = [clean[:, 0]] * 2, [np.zeros(2 * len(clean))]
    for flaw in FLAWS:
        for some, flawed in flawed_sets(background, flaw):
            people = background.people[some]
            factor = _likeness(flawed, people) / _likeness(clean[some], people)
            examples.append(flawed[:_EXAMPLES, 0])
            targets.append(np.full(_EXAMPLES, np.log(max(1, factor))))
    rows = np.concatenate(examples).reshape(-1, clean[0, 0].size)
    weights = Ridge(1e-5 * len(rows)).fit(rows, np.concatenate(targets)).coef_
    zero = np.quantile(rows[: len(clean)] @ weights, _SOUND_SHARE)
    fitted = {"weights": weights, "offset": [-zero], **_usual_grain(grain(clean))}
    return {name: np.asarray(array, np.float32) for name, array in fitted.items()}


def _usual_grain(grains: Array) -> dict[str, Array]:
    """Axes for a Mahalanobis distance that is under 1 for nine photos in ten."""
    variances, axes = np.linalg.eigh(np.cov(grains.T))
    mean, axes = grains.mean(axis=0), axes / np.sqrt(variances + 0.02 * variances.mean())
    reach = np.quantile(np.linalg.norm((grains - mean) @ axes, axis=1), 0.9)
    return {"grain_mean": mean, "grain_axes": axes / reach}


def _likeness(patterns: Array, people: Array) -> float:
    """The cosine that about 1% of the pairs of strangers reach."""
    rows = as_rows(whitened(patterns, shipped("prior")))
    cosines = (rows @ rows.T)[people[:, None] != people]
    return float(cosines.mean() + 2.3 * cosines.std())
