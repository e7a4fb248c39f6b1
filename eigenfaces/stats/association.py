"""How two variables go together, for independent rows."""

import math
from typing import Any

import numpy as np
from scipy import stats

from eigenfaces.arrays import Array, unit
from eigenfaces.stats import permutation
from eigenfaces.stats.describe import correlation, covariance

SIGNIFICANCE = 0.05
_ROUNDING = 1e-14  # a correlation this close to 1 is perfect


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
    if freedom <= 0:
        return 0.0, 1.0
    if 1 - abs(r) < _ROUNDING:
        return math.copysign(math.inf, r), 0.0
    t = r * np.sqrt(freedom / (1 - r * r))
    return t, 2 * stats.t.sf(abs(t), freedom)


def rank_correlations(x: Array, y: Array) -> dict[str, Any]:
    """Spearman's and Kendall's, with two-sided p values."""
    (rho, rho_p), (tau, tau_p) = stats.spearmanr(x, y), stats.kendalltau(x, y)
    method: permutation.Method = "approximate"
    if permutation.is_needed(x, y):
        ranks = (stats.rankdata(values) - (len(x) + 1) / 2 for values in (x, y))
        moved, fixed = sorted(ranks, key=permutation.log_arrangements)
        rho_p, method = permutation.chance(fixed, moved, _size_of_product)
        tau_p, _ = permutation.chance(fixed, moved, _concordance)
    return {
        "spearman": {"rho": rho, "p": rho_p, "exact": method == "exact", "method": method},
        "kendall": {"tau": tau, "p": tau_p},
    }


def _size_of_product(fixed: Array, orders: Array) -> Array:
    result: Array = abs(orders @ fixed)
    return result


def _concordance(fixed: Array, orders: Array) -> Array:
    """The size of Kendall's S: the pairs that agree in their order, less those that disagree."""
    by_fixed = np.argsort(fixed)
    fixed, orders = fixed[by_fixed], orders[:, by_fixed]
    before, through = (np.searchsorted(fixed, fixed, side) for side in ("left", "right"))
    total = np.zeros(len(orders))
    for level in np.unique(orders[0])[1:]:
        lower = np.pad((orders < level).cumsum(axis=1), ((0, 0), (1, 0)))
        balance = lower[:, before] - (lower[:, -1:] - lower[:, through])
        total += (balance * (orders == level)).sum(axis=1)
    return abs(total)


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
    p = t_test(rho, len(x) - used - 1)[1]
    if permutation.is_needed(x, y):  # residuals are only nearly exchangeable, so this is a floor
        p = max(p, permutation.chance(left[:, 0], left[:, 1].round(9), _size_of_product)[0])
    return {"rho": rho, "p": p}


def between_groups(values: Array, groups: Array) -> dict[str, Any]:
    """Kruskal and Wallis's test, with the share of the ranks' variance that the groups explain."""
    if np.ptp(values) == 0:
        return {"h": 0.0, "p": 1.0, "share": 0.0, "method": "exact"}
    levels, sizes = np.unique(groups, return_counts=True)
    h, p = stats.kruskal(*(values[groups == level] for level in levels))
    method: permutation.Method = "approximate"

    def between(ranks: Array, members: Array) -> Array:
        """It rises with H. Either of the two may be many arrangements."""
        sums = np.array([(ranks * (members == level)).sum(axis=1) for level in levels])
        result: Array = (1 / sizes) @ sums**2
        return result

    if permutation.is_needed(values, groups):
        ranks = stats.rankdata(values) - (len(values) + 1) / 2
        if permutation.log_arrangements(groups) <= permutation.log_arrangements(ranks):
            p, method = permutation.chance(ranks, groups, between)
        else:
            p, method = permutation.chance(groups, ranks, lambda own, moved: between(moved, own))
    return {"h": h, "p": p, "share": h / (len(values) - 1), "method": method}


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
