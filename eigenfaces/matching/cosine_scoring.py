"""Scoring by cosine, for rows that come with a prior on how alike strangers are."""

import math

import numpy as np

from eigenfaces.arrays import Array
from eigenfaces.core.options import Ranking
from eigenfaces.core.space import Described, Signatures
from eigenfaces.matching import fisher
from eigenfaces.matching.calibration import (
    PRIOR_PAIRS,
    Basis,
    Calibration,
    fit_strangers,
    small_sample_margin,
)
from eigenfaces.matching.gallery import Gallery
from eigenfaces.matching.scoring import Scoring

_LEAST_SPREAD = 0.015


class CosineScoring(Scoring):
    classifier = "fisher"
    centered = False

    def __init__(self, strangers: dict[str, Array]) -> None:
        location, spread = strangers["tail"].tolist()
        # Strangers' cosines in photos that were taken alike.
        self.prior = Calibration(location, spread, float(strangers["skew"][0]), 1, "shipped prior")
        self._correlations = strangers["correlations"]

    def weights(self, gallery: Gallery, vagueness: Array) -> dict[str, Array]:
        # Averaging photos removes noise, which raises every cosine by about this factor.
        (shared, same), others = self._correlations, np.bincount(gallery.labels) - 1
        gain = np.sqrt((1 + others * shared) / (1 + others * same)).astype(np.float32)
        directions = fisher.directions(gallery.known, gallery.labels) / gain[:, None]
        return {"vagueness": vagueness, "directions": directions}

    def weight_shapes(self, gallery: Gallery) -> dict[str, tuple[int, ...]]:
        rows = gallery.people, gallery.known.coordinates.shape[1]
        return {"vagueness": rows[:1], "directions": rows}

    def evidence(self, gallery: Gallery, probes: Signatures) -> Array:
        probes = probes.without_first(gallery.ranking.drop_first)
        cosines = fisher.cosines(probes, gallery.weights["directions"])
        result: Array = cosines / gallery.weights["vagueness"].clip(1)
        return result

    def calibrate(self, gallery: Gallery, near_copies: Array) -> Calibration:
        gallery = gallery._replace(ranking=Ranking("fisher", None, gallery.ranking.drop_first))
        people, prior = gallery.people, self.prior
        pairs, location, spread = math.comb(people, 2), 0.0, 0.0
        if pairs:
            location, spread = fit_strangers(self.held_out_people(gallery), people, prior.skew)
        trust = pairs / (pairs + PRIOR_PAIRS)
        location = trust * location + (1 - trust) * prior.location
        spread = math.sqrt(trust * spread**2 + (1 - trust) * prior.spread**2)
        spread = max(spread, _LEAST_SPREAD) * small_sample_margin(pairs)
        basis: Basis = "held-out people" if trust >= 0.5 else "shipped prior"
        return Calibration(location, spread, prior.skew, people, basis)

    def pair_evidence(self, first: Described, second: Described) -> Array:
        """For faces without a gallery: of each row of `first` with that row of `second`."""
        cosines = np.einsum("ij,ij->i", first.rows, second.rows)
        weights = first.pair_weights * second.pair_weights
        result: Array = cosines * weights / np.sqrt(first.vagueness * second.vagueness)
        return result
