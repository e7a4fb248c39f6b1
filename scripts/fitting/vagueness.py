"""Fit how much more alike strangers look when their faces share a flaw."""

import numpy as np
from sklearn.linear_model import Ridge

from eigenfaces.arrays import Array
from eigenfaces.features.texture import pooled_patterns, shipped_prior, whitened
from fitting.background import Background
from fitting.flaws import FLAWS, blurred, flawed_sets

_SETS = 30  # of each flaw
_SOUND_SHARE = 0.7  # of ordinary photos, which get no vagueness
# Strangers in photos that were taken alike start out more alike than those of the background, so a
# flaw multiplies their cosines by less: by about 1 plus this times the log of the factor seen here.
_VAGUENESS_PER_LOG = 1.6
_BLUR_WEIGHT = 1.4  # the background is soft already, so it understates what blur does


def fit(background: Background) -> dict[str, Array]:
    """A ridge regression from one face to the log of the factor that its whole set shows."""
    clean, everyone = pooled_patterns(background.faces), np.ones(len(background.people), bool)
    sets, targets = [], []
    for flaw in FLAWS:
        for some, flawed in flawed_sets(background, everyone, flaw, _SETS):
            people = background.people[some]
            sets.append(flawed[:, 0])
            factor = max(1, _likeness(flawed, people) / _likeness(clean[some], people))
            targets.append(np.log(factor) * (_BLUR_WEIGHT if flaw is blurred else 1))
    rows = np.concatenate([*sets, *[clean[:, 0]] * 2])
    wanted = np.r_[np.repeat(targets, len(sets[0])), np.zeros(2 * len(clean))]
    weights = Ridge(1e-5 * len(rows)).fit(rows.astype(float), wanted).coef_
    # The ridge pulls every answer towards the middle. Put zero and the slope back.
    zero = np.quantile(clean[:, 0] @ weights, _SOUND_SHARE)
    given = np.mean(sets, axis=1) @ weights - zero
    slope = given @ targets / (given @ given)
    slope *= _VAGUENESS_PER_LOG
    return {
        "weights": (slope * weights).astype(np.float32),
        "offset": np.float32([1 - slope * zero]),
    }


def _likeness(patterns: Array, people: Array) -> float:
    """The cosine that 1% of the pairs of strangers reach."""
    vectors = whitened(patterns, shipped_prior())
    return float(np.quantile((vectors @ vectors.T)[people[:, None] != people], 0.99))
