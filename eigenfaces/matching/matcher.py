"""Rank the people of a gallery for each probe, and say how strong the likeness is.

The classifier only ranks. Whether the first person is named rests on the *evidence*, which
depends on the method alone, so every classifier and distance can say "unknown".
"""

from typing import NamedTuple

import numpy as np

from eigenfaces.core.arrays import Array, group_means
from eigenfaces.core.settings import Settings
from eigenfaces.core.shipped import parameters
from eigenfaces.core.space import Signatures
from eigenfaces.matching import fisher, learned
from eigenfaces.matching.distances import euclidean, nearest_per_person, pairwise
from eigenfaces.matching.tail import Calibration


class Comparison(NamedTuple):
    distances: Array  # (probes, people), smaller is closer
    evidence: Array  # (probes, people), larger is closer

    def false_match_rates(self, calibration: Calibration) -> Array:
        """Of each probe's nearest person."""
        best = self.evidence[np.arange(len(self.evidence)), self.distances.argmin(axis=1)]
        return np.array([calibration.false_match_rate(value) for value in best.tolist()])


class Matcher(NamedTuple):
    settings: Settings
    gallery: Signatures
    labels: Array  # 0, 1, ... in rising order
    eigenvalues: Array
    weights: dict[str, Array]  # what the classifier learned

    def compare(self, probes: Signatures) -> Comparison:
        settings = self.settings
        probes = probes.without_first(settings.drop_first)
        if settings.chosen_classifier == "nearest":
            distances = nearest_per_person(self._measure(probes, self._known), self.labels)
        elif settings.chosen_classifier == "centroid":
            distances = self._measure(probes, self.weights["means"])
        elif settings.is_learned:
            distances = learned.distances(self.weights, probes.coordinates)
        else:
            distances = 1 - fisher.cosines(probes, self.weights["directions"])
            if settings.method == "robust":
                return Comparison(distances, (1 - distances) / self.weights["vagueness"])
        return Comparison(distances, self._evidence(probes))

    def nearest_face(self, probe: Signatures, person: int) -> int:
        """The index in the gallery of this person's face that is closest to one probe."""
        start, end = np.searchsorted(self.labels, [person, person + 1])
        probe = probe.without_first(self.settings.drop_first)
        return int(start + self._measure(probe, self._known[start:end]).argmin())

    @property
    def _known(self) -> Array:
        return self.gallery.coordinates[:, self.settings.drop_first :]

    def _measure(self, probes: Signatures, known: Array) -> Array:
        distance = self.settings.chosen_distance or "cosine"
        eigenvalues = self.eigenvalues[self.settings.drop_first :]
        return pairwise(probes.coordinates, known, distance, eigenvalues)

    def _evidence(self, probes: Signatures) -> Array:
        if self.settings.method == "robust":
            cosines = fisher.cosines(probes, self.weights["directions"])
            return np.divide(cosines, self.weights["vagueness"])
        # Turk and Pentland's two distances, within the face space and from it, taken together.
        within = nearest_per_person(euclidean(probes.coordinates, self._known), self.labels)
        result: Array = -np.log(np.hypot(within, probes.residuals[:, None]) + 1e-9)
        return result


def fit_matcher(
    settings: Settings,
    gallery: Signatures,
    labels: Array,
    eigenvalues: Array,
    vagueness: Array | None,
) -> Matcher:
    """`vagueness` is each person's, for the robust method."""
    used = gallery.without_first(settings.drop_first)
    weights = {}
    if settings.is_learned:
        weights = learned.fit(settings.chosen_classifier, used.coordinates, labels)
    if settings.chosen_classifier == "centroid":
        weights["means"] = group_means(used.coordinates, labels)
    if vagueness is not None:
        weights["vagueness"] = vagueness
        evening = spread_of_mean(np.bincount(labels)).astype(np.float32)
        weights["directions"] = fisher.directions(used, labels) / evening[:, None]
    elif settings.chosen_classifier == "fisher":
        weights["directions"] = fisher.directions(used, labels)
    return Matcher(settings, gallery, labels, eigenvalues, weights)


def spread_of_mean(photos: Array) -> Array:
    """How much more strangers' cosines spread against a mean of this many photos than against one.

    Averaging removes noise, which raises every cosine. Dividing by this gives a person with many
    photos no more false matches than a person with one.
    """
    shared, same = parameters("strangers").arrays["correlations"]
    result: Array = np.sqrt((1 + (photos - 1) * shared) / (1 + (photos - 1) * same))
    return result


def weight_shapes(settings: Settings, people: int, components: int) -> dict[str, tuple[int, ...]]:
    """What `fit_matcher` stores."""
    rows = (people, components - settings.drop_first)
    shapes = learned.shapes(settings.chosen_classifier, *rows) if settings.is_learned else {}
    if settings.chosen_classifier == "centroid":
        shapes["means"] = rows
    if settings.method == "robust" or settings.chosen_classifier == "fisher":
        shapes["directions"] = rows
    if settings.method == "robust":
        shapes["vagueness"] = (people,)
    return shapes
