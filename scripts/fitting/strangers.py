"""Fit how alike strangers look, on background people whom the prior has not seen."""

import numpy as np

from eigenfaces.arrays import Array
from eigenfaces.features.texture import from_patterns
from eigenfaces.matching.calibration import bent_quantiles, fit_tail
from eigenfaces.parameters import shipped
from fitting.background import Background
from fitting.texture import prior_of

FOLDS = 4


def fit(background: Background) -> dict[str, Array]:
    parts = []
    for fold in range(FOLDS):
        out = background.people % FOLDS == fold
        prior, people = prior_of(background, ~out), background.people[out]
        rows, vagueness = from_patterns(background.patterns[out], prior, shipped("vagueness"))
        rows /= np.sqrt(vagueness)[:, None]
        parts.append((rows @ rows.T)[people[:, None] < people])
    evidence = np.concatenate(parts)
    skew = min(np.linspace(0.01, 0.3, 30), key=lambda skew: _misfit(evidence, skew))
    spread = fit_tail(evidence, 1e-4, skew)[1]
    print(f"  spread {spread:.4f}, skew {skew:.2f}")
    return {"tail": np.array([spread, skew])}


def _misfit(evidence: Array, skew: float) -> float:
    shares = np.geomspace(0.5, 1e-4, 12)
    location, spread = fit_tail(evidence, shares[-1], skew)
    expected = location + spread * bent_quantiles(shares, skew)
    return float(np.sum((np.quantile(evidence, 1 - shares) - expected) ** 2))
