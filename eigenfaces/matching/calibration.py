"""The upper tail of the evidence that strangers give, and the false match rate that follows."""

import math
from typing import Literal, NamedTuple

import numpy as np

from eigenfaces.arrays import Array
from eigenfaces.core.options import LOWEST_RATE

Basis = Literal["held-out people", "shipped prior", "spread within each person"]


class Calibration(NamedTuple):
    """One stranger's evidence for one person is `location + spread * bend(z)`, z normal."""

    location: float
    spread: float
    skew: float
    people: int  # how many chances a stranger has
    basis: Basis  # what it mostly rests on

    def false_match_rate(self, evidence: float) -> float:
        """The share of strangers who get this much evidence for anybody in the gallery."""
        one = self._on_the_normal_curve(evidence)[1]
        return float(f"{max(1 - (1 - one) ** self.people, LOWEST_RATE):.3g}")

    def terms(self, evidence: float) -> dict[str, object]:
        """The numbers between this evidence and its false match rate, for the lesson."""
        deviations, one = self._on_the_normal_curve(evidence)
        return self._asdict() | {"deviations": deviations, "one_person": one}

    def _on_the_normal_curve(self, evidence: float) -> tuple[float, float]:
        """The z of this evidence, and the share of strangers who pass it for one person."""
        bent = 1 + self.skew * (evidence - self.location) / self.spread
        deviations = math.log(bent) / self.skew if bent > 0 else -math.inf
        return deviations, math.erfc(deviations / math.sqrt(2)) / 2

    def threshold(self, rate: float) -> float:
        """The evidence that has this false match rate."""
        one = 1 - (1 - min(rate, 1 - 1e-9)) ** (1 / self.people)
        return self.location + self.spread * float(bent_quantiles(np.array([one]), self.skew)[0])


def bent_quantiles(shares: Array, skew: float) -> Array:
    """Where these upper shares begin, in a normal distribution with a log-normal's long tail."""
    from statistics import NormalDist

    normal = np.array([-NormalDist().inv_cdf(share) for share in shares.tolist()])
    result: Array = np.expm1(skew * normal) / skew
    return result


def fit_tail(evidence: Array, rarest: float, skew: float) -> tuple[float, float]:
    """Location and spread that fit the quantiles from the median up to the share `rarest`."""
    shares = np.geomspace(0.5, rarest, 12)
    ordered = np.sort(evidence, axis=None)
    seen = np.interp((1 - shares) * (len(ordered) - 1), np.arange(len(ordered)), ordered)
    expected = bent_quantiles(shares, skew)
    spread = float(np.cov(expected, seen)[0, 1] / expected.var(ddof=1))
    return float(seen.mean() - spread * expected.mean()), spread
