"""p values by permutation, for samples that are too small or too tied for the usual formulas."""

import math
from collections.abc import Callable
from itertools import combinations
from typing import Literal

import numpy as np
from scipy import stats

from eigenfaces.arrays import Array

Method = Literal["exact", "permutation", "approximate"]
# Of one variable (n,), and of arrangements (m, n) of the other. Larger is further from chance.
Statistic = Callable[[Array, Array], Array]

SMALL = 15  # rows
_MOST_ARRANGEMENTS, _MOST_RESAMPLES, _FEWEST_RESAMPLES = 50_000, 9999, 499
_MOST_VALUES = 5_000_000  # in all arrangements together, which bounds time and memory


def is_needed(x: Array, y: Array) -> bool:
    """Heavily tied means that under five rows are expected to differ from both modes."""
    return len(x) <= SMALL or _off_mode(x) * _off_mode(y) < 5 * len(x)


def chance(fixed: Array, moved: Array, statistic: Statistic) -> tuple[float, Method]:
    """The share of the arrangements of `moved` whose statistic is at least the observed one.

    Every arrangement is tried if they are few. Otherwise scipy draws some, with a fixed seed.
    """
    if log_arrangements(moved) <= math.log(min(_MOST_ARRANGEMENTS, _MOST_VALUES / len(moved))):
        observed = statistic(fixed, moved[None])[0]
        return float(np.mean(statistic(fixed, _arrangements(moved)) >= observed - 1e-9)), "exact"
    result = stats.permutation_test(
        (moved,),
        lambda orders, axis: statistic(fixed, np.atleast_2d(orders)).reshape(orders.shape[:-1]),
        permutation_type="pairings",
        vectorized=True,
        n_resamples=min(_MOST_RESAMPLES, max(_FEWEST_RESAMPLES, _MOST_VALUES // len(moved))),
        batch=1 + _MOST_VALUES // 5 // len(moved),
        alternative="greater",
        rng=0,
    )
    return float(result.pvalue), "permutation"


def log_arrangements(values: Array) -> float:
    """The log of the number of different orders of these values."""
    ties = np.unique(values, return_counts=True)[1].tolist()
    return math.lgamma(len(values) + 1) - sum(math.lgamma(tie + 1) for tie in ties)


def _off_mode(values: Array) -> int:
    return len(values) - int(np.unique(values, return_counts=True)[1].max())


def _arrangements(values: Array) -> Array:
    """Each different order once. scipy would try all n! orders, however many look the same."""
    levels, ties = np.unique(values, return_counts=True)
    *rarer, commonest = np.argsort(ties, kind="stable")
    orders, free = np.full((1, len(values)), commonest), len(values)
    for level in rarer:
        choices = np.array(list(combinations(range(free), ties[level])))
        open_places = np.nonzero(orders == commonest)[1].reshape(len(orders), free)
        orders, free = orders.repeat(len(choices), axis=0), free - ties[level]
        np.put_along_axis(orders, open_places[:, choices].reshape(len(orders), -1), level, axis=1)
    result: Array = levels[orders]
    return result
