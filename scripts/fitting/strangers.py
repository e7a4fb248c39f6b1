"""Fit how alike strangers look, on background people whom the prior has not seen."""

import numpy as np

from eigenfaces.arrays import Array
from eigenfaces.features.texture import pooled_patterns, whitened
from eigenfaces.matching.calibration import bent_quantiles, fit_tail
from fitting.background import Background
from fitting.texture import prior_of

FOLDS = 4


def fit(background: Background) -> dict[str, Array]:
    aligned, same, shared = [], [], []
    for fold in range(FOLDS):
        out = background.people % FOLDS == fold
        prior = prior_of(background, ~out)
        people = background.people[out]
        strangers = people[:, None] != people
        cosines = _cosines(background.faces[out], prior)
        aligned.append(cosines[strangers])
        # Two photos of one person: their own cosine, and how alike strangers score against both.
        for a, b in np.argwhere(np.triu(~strangers, 1)):
            same.append(cosines[a, b])
            shared.append(np.mean((cosines[a] * cosines[b])[strangers[a]]) / aligned[-1].var())

    evidence = np.concatenate(aligned)
    skew = min(np.linspace(0.01, 0.3, 30), key=lambda skew: _misfit(evidence, skew))
    # Photos taken alike share their noise, so strangers in them score as if there were none.
    # The spread then grows by this factor, which is the caution that a small gallery needs.
    noiseless = np.mean(shared) / np.mean(same)
    fitted = {"skew": np.array([skew]), "correlations": np.array([np.mean(shared), np.mean(same)])}
    fitted["tail"] = np.array(fit_tail(evidence, 1e-4, skew)) * [1, noiseless]
    print(" ", fitted)
    return fitted


def _cosines(faces: Array, prior: dict[str, Array]) -> Array:
    vectors = whitened(pooled_patterns(faces), prior)
    return vectors @ vectors.T


def _misfit(evidence: Array, skew: float) -> float:
    shares = np.geomspace(0.5, 1e-4, 12)
    location, spread = fit_tail(evidence, shares[-1], skew)
    expected = location + spread * bent_quantiles(shares, skew)
    return float(np.sum((np.quantile(evidence, 1 - shares) - expected) ** 2))
