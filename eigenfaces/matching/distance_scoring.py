"""Scoring by distance, for pixels: each gallery learns from itself how near strangers come."""

import math

import numpy as np

from eigenfaces.arrays import Array
from eigenfaces.core.options import DEFAULT_RATE, Ranking
from eigenfaces.core.space import Signatures
from eigenfaces.matching.calibration import (
    Calibration,
    bent_quantiles,
    fit_tail,
)
from eigenfaces.matching.distances import euclidean, nearest_per_person
from eigenfaces.matching.gallery import Gallery
from eigenfaces.matching.scoring import Scoring

# These were chosen on the benchmark's protocols with strangers.
_SKEW = 0.2
_LEAST_SPREAD = 0.08  # of the log of a distance
_FEWEST_PEOPLE = 5  # to calibrate on held-out people


class DistanceScoring(Scoring):
    classifier = "nearest"
    centered = True

    def weights(self, gallery: Gallery) -> dict[str, Array]:
        return {}

    def weight_shapes(self, gallery: Gallery) -> dict[str, tuple[int, ...]]:
        return {}

    def evidence(self, gallery: Gallery, probes: Signatures, vagueness: Array) -> Array:
        """Turk and Pentland's two distances, within the face space and from it, taken together."""
        result: Array = -np.log(
            np.hypot(_within(gallery, probes), probes.residuals[:, None]) + 1e-9
        )
        return result

    def terms(
        self, gallery: Gallery, probe: Signatures, vagueness: float, person: int
    ) -> dict[str, float]:
        within = _within(gallery, probe)[0, person]
        return {"within": float(within), "residual": float(probe.residuals[0])}

    def calibrate(self, gallery: Gallery, near_copies: Array) -> Calibration:
        gallery = gallery._replace(ranking=Ranking("nearest", None, gallery.ranking.drop_first))
        strangers, people = self.held_out_people(gallery), gallery.people
        if people < _FEWEST_PEOPLE:
            return self._from_own_spread(gallery, near_copies, strangers)
        pairs = math.comb(people, 2)
        # Stop short of the few highest pairs: they may be one person under two names.
        location, spread = fit_tail(strangers, min(0.2, max(2 / pairs, 0.05 / people)), _SKEW)
        margin = 1 + 0.8 / math.sqrt(pairs + 6)  # a spread from few pairs is unsure
        spread = max(spread, _LEAST_SPREAD) * margin
        return Calibration(location, spread, _SKEW, people, "held-out people")

    def _from_own_spread(
        self, gallery: Gallery, near_copies: Array, strangers: Array
    ) -> Calibration:
        """Accept only what is as close as one person's photos, and well closer than the others."""
        people = gallery.people
        own = [
            value
            for faces, rest, probes in self.held_out_photos(gallery, near_copies)
            for value in self.evidence(rest, probes, gallery.vagueness[faces])[
                np.arange(len(faces)), gallery.labels[faces]
            ]
        ]
        limits = [np.quantile(own, 0.5 if people == 1 else 0.1)] if own else []
        if people > 1:
            limits.append(strangers.max() - math.log(0.8 if own else 0.6))
        # With one photo and its mirror there is neither: accept half the way to the center.
        threshold = max(limits, default=-math.log(gallery.signatures.lengths.max() / 2))
        edge = bent_quantiles(np.array([DEFAULT_RATE / people]), _SKEW)[0]
        location = float(threshold - _LEAST_SPREAD * edge)
        return Calibration(location, _LEAST_SPREAD, _SKEW, people, "spread within each person")


def _within(gallery: Gallery, probes: Signatures) -> Array:
    """The distance (probes, people) to each person's nearest photo, inside the space."""
    probes = probes.without_first(gallery.ranking.drop_first)
    distances = euclidean(probes.coordinates, gallery.known.coordinates)
    return nearest_per_person(distances, gallery.labels)
