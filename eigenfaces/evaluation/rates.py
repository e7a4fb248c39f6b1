"""Rates from scores, where a higher score means more alike. Intervals resample people."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from eigenfaces.arrays import Array
from eigenfaces.core.errors import OptionError
from eigenfaces.matching.held_out import share_with_interval

FALSE_ACCEPT_RATES = (0.001, 0.01, 0.1)
_RESAMPLES = 500
_FEWEST_PEOPLE = 5  # with hits, and with misses, for resampling to tell anything
_CURVE_POINTS = 200


class Roc(NamedTuple):
    """A point for each distinct score as the threshold, after (0, 0)."""

    false_accepts: Array
    true_accepts: Array

    def equal_error_rate(self) -> float:
        """Where the straight lines between the points cross false accepts = false rejects."""
        gap = self.false_accepts + self.true_accepts - 1
        return float(np.interp(0, gap, self.false_accepts))

    def true_accepts_at(self, false_accept_rate: float) -> float:
        return float(self.true_accepts[self.false_accepts <= false_accept_rate + 1e-12][-1])

    def area(self) -> float:
        return float(np.trapezoid(self.true_accepts, self.false_accepts))


def check_false_accept_rates(values: tuple[float, ...]) -> None:
    if not all(0 <= value <= 1 for value in values):
        raise OptionError(f"a false accept rate is a share from 0 to 1, not {values}")


def roc(scores: Array, genuine: Array) -> Roc:
    order = np.argsort(-scores, kind="stable")
    ends = np.flatnonzero(np.diff(scores[order], append=-np.inf))
    accepted = np.cumsum(genuine[order])[ends]
    return _from_counts(np.r_[0, ends + 1 - accepted], np.r_[0, accepted])


def share(
    hits: Array, people: Array, seed: int, photos: int | None = None
) -> tuple[float, tuple[float, float]]:
    """The mean of `hits`, with a 95% interval. Give the number of `photos` if some repeat."""
    groups = np.unique(people, return_inverse=True)[1]
    weights = _resamples(groups.max() + 1, seed)
    low, high = _middle(weights @ np.bincount(groups, hits) / (weights @ np.bincount(groups)))
    # Resampling cannot show mistakes that hardly ever happened, so its interval would be too short.
    if low == high or min(len(np.unique(groups[side])) for side in (hits, ~hits)) < _FEWEST_PEOPLE:
        return share_with_interval(hits, groups, photos)
    return float(hits.mean()), (low, high)


def verification(
    scores: Array, genuine: Array, people: Array, false_accept_rates: tuple[float, ...], seed: int
) -> dict[str, Any] | None:
    """The rates of telling genuine pairs from others. None if either kind is missing."""
    if genuine.all() or not genuine.any():
        return None
    curve = roc(scores, genuine)
    resampled = _resampled_curves(scores, genuine, people, seed)

    def interval(measure: Callable[[Roc], float]) -> tuple[float, float]:
        return _middle(np.array([measure(other) for other in (curve, *resampled)]))

    def accepts(rate: float) -> dict[str, Any]:
        return {
            "false_accept_rate": rate,
            "true_accept_rate": curve.true_accepts_at(rate),
            "interval": interval(lambda other: other.true_accepts_at(rate)),
        }

    # Enough points to draw it on either a linear or a logarithmic axis.
    steps = np.r_[np.linspace(0, 1, 50), np.geomspace(1e-5, 1, _CURVE_POINTS - 50)]
    kept = np.unique(np.r_[0, np.searchsorted(curve.false_accepts, steps, "right") - 1])
    return {
        "equal_error_rate": curve.equal_error_rate(),
        "equal_error_rate_interval": interval(Roc.equal_error_rate),
        "auc": curve.area(),
        "true_accepts": [accepts(rate) for rate in false_accept_rates],
        "roc": np.column_stack(curve)[kept].tolist(),
    }


def _resampled_curves(scores: Array, genuine: Array, people: Array, seed: int) -> list[Roc]:
    """Scores are counted in bins for each person once, so that a resample is a weighted sum."""
    groups = np.unique(people, return_inverse=True)[1]
    count = int(groups.max()) + 1
    edges = np.unique(
        np.r_[
            np.quantile(-scores[genuine], np.linspace(0, 1, _CURVE_POINTS)),
            np.quantile(-scores[~genuine], np.geomspace(1e-5, 1, _CURVE_POINTS)),
        ]
    )
    cells = groups * (len(edges) + 1) + np.searchsorted(edges, -scores) + 1
    weights = _resamples(count, seed)
    wrong, right = (
        (
            weights
            @ np.bincount(cells[kind], minlength=count * (len(edges) + 1)).reshape(count, -1)
        ).cumsum(1)
        for kind in (~genuine, genuine)
    )
    return [_from_counts(a, b) for a, b in zip(wrong, right, strict=True) if a[-1] and b[-1]]


def _from_counts(false_accepts: Array, true_accepts: Array) -> Roc:
    return Roc(false_accepts / false_accepts[-1], true_accepts / true_accepts[-1])


def _resamples(people: int, seed: int) -> Array:
    """How often each person is drawn in each resample."""
    counts = np.random.default_rng(seed).multinomial(
        people, np.full(people, 1 / people), _RESAMPLES
    )
    return counts.astype(np.float64)


def _middle(values: Array) -> tuple[float, float]:
    low, high = np.quantile(values, [0.025, 0.975]).tolist()
    return low, high
