"""Factor analysis: covariance = A A' + a diagonal. scikit-learn does the fitting."""

import warnings
from typing import Any

import numpy as np

from eigenfaces.arrays import Array
from eigenfaces.core.errors import EigenfacesError, OptionError, install_hint
from eigenfaces.core.options import check_count

MAX_FACTORS = 50


def factor_analysis(scaled: Array, count: int, weights: Array | None = None) -> dict[str, Any]:
    """Of centered rows (n, variables), with the divisor n - 1 or with probability weights."""
    check_count("factors", count, 1)
    most = min(MAX_FACTORS, len(scaled) - 1, scaled.shape[1] - 1)
    if count > most:
        raise OptionError(f"these data allow at most {most} factors, not {count}")
    try:
        from sklearn.decomposition import FactorAnalysis
        from sklearn.exceptions import ConvergenceWarning
    except ImportError:
        raise EigenfacesError(
            f"Factor analysis needs an extra: {install_hint('sklearn')}."
        ) from None

    # scikit-learn divides by n and has no weights. Rescaled rows give it the covariance that we
    # mean, and adding their negatives keeps the mean at zero.
    if weights is None:
        rows = scaled * np.sqrt(len(scaled) / (len(scaled) - 1))
    else:
        rows = scaled * np.sqrt(len(scaled) * weights)[:, None]
        rows = np.concatenate([rows, -rows])
    # The model does not depend on the variables' units, but the solver's start does.
    deviations = np.sqrt((rows**2).mean(axis=0))
    varies, small = deviations > 0, scaled.shape[1] <= 100
    fitted = FactorAnalysis(
        count,
        svd_method="lapack" if small else "randomized",
        tol=1e-8 * len(rows) if small else 1e-5 * rows.size,
        max_iter=2000 if small else 50,
        random_state=0,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fitted.fit(rows[:, varies] / deviations[varies])
    loadings, specific = np.zeros((len(varies), count)), np.zeros(len(varies))
    loadings[varies, : len(fitted.components_)] = (fitted.components_ * deviations[varies]).T
    specific[varies] = fitted.noise_variance_ * deviations[varies] ** 2
    loadings *= np.where(loadings.sum(axis=0) < 0, -1, 1)
    return {
        "loadings": loadings,
        "communalities": (loadings**2).sum(axis=1),
        "specific_variances": specific,
        "converged": bool(fitted.n_iter_ < fitted.max_iter),
    }
