"""Rank the people of a gallery for each probe, with the chosen classifier."""

from typing import NamedTuple

import numpy as np

from eigenfaces.arrays import Array, group_means
from eigenfaces.core.options import Ranking
from eigenfaces.core.space import Signatures
from eigenfaces.matching import fisher, learned
from eigenfaces.matching.distances import nearest_per_person, pairwise


class Gallery(NamedTuple):
    """The signatures of the known faces, and what was learned from them."""

    ranking: Ranking
    signatures: Signatures
    vagueness: Array  # (faces,), as they were described
    labels: Array  # (faces,), each face's person: 0, 1, ... in rising order
    eigenvalues: Array  # (components,)
    weights: dict[str, Array]  # of the classifier and of the scoring

    @property
    def people(self) -> int:
        return int(self.labels[-1]) + 1

    @property
    def known(self) -> Signatures:
        """The signatures, without the components that the ranking drops."""
        return self.signatures.without_first(self.ranking.drop_first)

    def distances(self, probes: Signatures) -> Array:
        """Shaped (probes, people). Smaller is closer."""
        classifier = self.ranking.classifier
        probes = probes.without_first(self.ranking.drop_first)
        if classifier == "nearest":
            return nearest_per_person(self._measure(probes, self.known.coordinates), self.labels)
        if classifier == "centroid":
            return self._measure(probes, self.weights["means"])
        if classifier == "fisher":
            return 1 - fisher.cosines(probes, self.weights["directions"])
        return learned.distances(self.weights, probes.coordinates)

    def nearest_faces(self, probes: Signatures, people: Array) -> Array:
        """For each probe, the index of the closest face of its entry in `people`."""
        probes, nearest = probes.without_first(self.ranking.drop_first), np.empty(len(people), int)
        for person in set(people.tolist()):
            start, end = np.searchsorted(self.labels, [person, person + 1])
            distances = self._measure(
                probes.take(people == person), self.known.coordinates[start:end]
            )
            nearest[people == person] = start + distances.argmin(axis=1)
        return nearest

    def with_classifier(self) -> "Gallery":
        """This gallery with its classifier fitted, unless the scoring's weights serve for that."""
        classifier, known, weights = self.ranking.classifier, self.known, {}
        if self.ranking.is_learned:
            weights = learned.fit(classifier, known.coordinates, self.labels)
        elif classifier == "centroid":
            weights["means"] = group_means(known.coordinates, self.labels)
        elif classifier == "fisher" and "directions" not in self.weights:
            weights["directions"] = fisher.directions(known, self.labels)
        return self._replace(weights=self.weights | weights)

    def classifier_shapes(self) -> dict[str, tuple[int, ...]]:
        """The weights that the classifier needs."""
        classifier, rows = self.ranking.classifier, (self.people, self.known.coordinates.shape[1])
        if self.ranking.is_learned:
            return learned.shapes(classifier, *rows)
        name = {"centroid": "means", "fisher": "directions"}.get(classifier)
        return {name: rows} if name else {}

    def _measure(self, probes: Signatures, known: Array) -> Array:
        eigenvalues = self.eigenvalues[self.ranking.drop_first :]
        return pairwise(probes.coordinates, known, self.ranking.distance or "cosine", eigenvalues)
