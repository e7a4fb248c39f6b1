"""How two variables go together, for independent rows."""

from itertools import permutations
from typing import Any

import numpy as np
from scipy import stats

from eigenfaces.arrays import Array, unit
from eigenfaces.stats.describe import correlation, covariance

EXACT_UP_TO = 8  # rows for which every order is tried, which is right with ties too
SIGNIFICANCE = 0.05


def numeric(x: Array, y: Array, weights: Array | None = None) -> dict[str, Any]:
    """Needs three rows and neither constant. With weights the rows are no sample: no tests."""
    spread = covariance(np.column_stack([x, y]), weights)
    r, slope = correlation(spread)[0, 1], spread[0, 1] / spread[0, 0]
    intercept = np.average(y - slope * x, weights=weights)
    found = {
        "pearson": {"r": r, "t": None, "p": None},
        "line": {"slope": slope, "intercept": intercept},
    }
    if weights is not None:
        return found
    t, p = t_test(r, len(x) - 2)
    return found | {
        "pearson": {"r": r, "t": t, "p": p},
        **rank_correlations(x, y),
        "binned_medians": binned_medians(x, y),
        "without_influential": without_influential(x, y),
    }


def t_test(r: float, freedom: int) -> tuple[float, float]:
    """Of a correlation against zero, two-sided."""
    t = r * np.sqrt(freedom / max(1 - r * r, 1e-300))
    return t, 2 * stats.t.sf(abs(t), freedom) if freedom > 0 else 1.0


def rank_correlations(x: Array, y: Array) -> dict[str, Any]:
    (rho, rho_p), (tau, tau_p) = stats.spearmanr(x, y), stats.kendalltau(x, y)
    exact = len(x) <= EXACT_UP_TO
    if exact:
        a, b = (stats.rankdata(values) - (len(x) + 1) / 2 for values in (x, y))
        orders = b[np.array(list(permutations(range(len(x)))))]  # the first is the observed one
        i, j = np.triu_indices(len(x), 1)
        concordance = np.sign(orders[:, i] - orders[:, j]) @ np.sign(a[i] - a[j])
        rho_p, tau_p = (np.mean(abs(s) >= abs(s[0]) - 1e-9) for s in (orders @ a, concordance))
    return {
        "spearman": {"rho": rho, "p": rho_p, "exact": exact},
        "kendall": {"tau": tau, "p": tau_p},
    }


def design(values: Array, nominal: bool) -> Array:
    """Columns that stand for a variable in a regression on ranks."""
    if nominal:
        return np.asarray(values[:, None] == np.unique(values), float)
    return np.asarray(stats.rankdata(values))[:, None]


def residuals(columns: Array, fixed: Array) -> tuple[Array, int]:
    """What a constant and the `fixed` columns leave unexplained, and the freedom that they use."""
    fixed = np.column_stack([np.ones(len(columns)), fixed])
    fit, _, rank, _ = np.linalg.lstsq(fixed, columns)
    left = columns - fixed @ fit
    return np.where(abs(left) < 1e-9 * len(left), 0, left), int(rank)


def partial_rank(x: Array, y: Array, fixed: Array) -> dict[str, float]:
    """Spearman's correlation with the columns of a `design` held fixed."""
    left, used = residuals(stats.rankdata(np.column_stack([x, y]), axis=0), fixed)
    rho = float(np.prod(unit(left.T), axis=0).sum())
    return {"rho": rho, "p": t_test(rho, max(0, len(x) - used - 1))[1]}


def between_groups(values: Array, groups: Array) -> dict[str, float]:
    """Kruskal and Wallis's test, with the share of the ranks' variance that the groups explain."""
    samples = [values[groups == group] for group in np.unique(groups)]
    if np.ptp(values) == 0:
        return {"h": 0.0, "p": 1.0, "share": 0.0}
    h, p = stats.kruskal(*samples)
    return {"h": h, "p": p, "share": h / (len(values) - 1)}


def contingency(a: Array, b: Array, weights: Array | None = None) -> Array:
    """Counts, or with weights probabilities, of the levels that occur."""
    rows, columns = (np.unique(values, return_inverse=True)[1] for values in (a, b))
    width = columns.max() + 1
    return np.bincount(rows * width + columns, weights, (rows.max() + 1) * width).reshape(-1, width)


def nominal(table: Array) -> dict[str, Any]:
    """Needs two rows and two columns. There is no continuity correction."""
    chi2, p, freedom, expected = stats.chi2_contingency(table, correction=False)
    share, counted = chi2 / table.sum(), table.dtype.kind == "i"
    return {
        "table": table,
        "chi_square": chi2 if counted else None,
        "freedom": freedom,
        "p": p if counted else None,
        "smallest_expected": expected.min() if counted else None,
        "cramers_v": np.sqrt(share / (min(table.shape) - 1)),
        "contingency_coefficient": np.sqrt(share / (1 + share)),
    }


def binned_medians(x: Array, y: Array) -> list[tuple[float, float]]:
    """In up to eight bins of x with about equally many points."""
    edges = np.quantile(x, np.linspace(0, 1, min(8, max(2, len(x) // 4)) + 1)[1:-1])
    bins = np.searchsorted(edges, x)
    return [(np.median(x[bins == n]), np.median(y[bins == n])) for n in np.unique(bins)]


def without_influential(x: Array, y: Array) -> dict[str, Any]:
    """Pearson's r without the tenth of the points that add most. It survives if half is left."""
    a, b = (unit(values - values.mean()) for values in (x, y))
    r = float(a @ b)
    # How far r falls when each point is left out. If the rest is constant, it falls all the way.
    shrink = len(x) / (len(x) - 1)
    left = (1 - shrink * a * a) * (1 - shrink * b * b)
    exact = np.sign(r) * (r - (r - shrink * a * b) / np.sqrt(np.maximum(left, 1e-24)))
    kept = np.argsort(np.where(left > 1e-12, exact, np.inf), kind="stable")[: -max(1, len(x) // 10)]
    rest = float(np.prod([unit(v[kept] - v[kept].mean()) for v in (x, y)], axis=0).sum())
    return {"dropped": len(x) - len(kept), "r": rest, "survives": bool(rest * r >= r * r / 2)}


def add_holm(tests: list[dict[str, Any]], family: int | None = None) -> None:
    """Give each test with a `p` its `p_adjusted` by Holm's method, and say if it is `flagged`."""
    tested = sorted((test for test in tests if test["p"] is not None), key=lambda test: test["p"])
    adjusted = 0.0
    for test in tests:
        test["p_adjusted"], test["flagged"] = None, False
    for rank, test in enumerate(tested):
        adjusted = min(1.0, max(adjusted, ((family or len(tested)) - rank) * test["p"]))
        test["p_adjusted"], test["flagged"] = adjusted, bool(adjusted < SIGNIFICANCE)
