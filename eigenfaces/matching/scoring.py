"""Scoring: from the likeness of a probe and a person to a false match rate.

The classifier only ranks. Whether its first person is named rests on the *evidence*, which depends
on the method alone, so every classifier and distance can say "unknown".
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from eigenfaces.arrays import Array
from eigenfaces.core.options import Classifier
from eigenfaces.core.space import Signatures
from eigenfaces.matching.calibration import Calibration
from eigenfaces.matching.gallery import Gallery
from eigenfaces.pca.gram import fit_space
from eigenfaces.pca.standardize import fit_scaler

_FOLDS = 4
_MOST_PROBES = 500  # a fold
_MOST_DISTANCES = 20_000_000  # a fold
_GOLDEN = 0.6180339887  # its multiples spread evenly between whole numbers


class Doubts(NamedTuple):
    """What may be wrong with a gallery's names."""

    same_people: list[tuple[int, int]]  # pairs of people who look like one
    odd_faces: list[int]  # faces that look unlike the rest of their person


class Scoring(ABC):
    classifier: Classifier  # the one that ranks as the evidence does: the method's default
    centered: bool  # whether the rows that it scores are centered on the gallery

    @abstractmethod
    def weights(self, gallery: Gallery) -> dict[str, Array]:
        """What `evidence` needs to know of a gallery."""

    @abstractmethod
    def weight_shapes(self, gallery: Gallery) -> dict[str, tuple[int, ...]]:
        """The shapes of `weights`."""

    @abstractmethod
    def evidence(self, gallery: Gallery, probes: Signatures, vagueness: Array) -> Array:
        """Of probes with this vagueness, shaped (probes, people). Larger is more alike."""

    @abstractmethod
    def terms(
        self, gallery: Gallery, probe: Signatures, vagueness: float, person: int
    ) -> dict[str, float]:
        """The numbers that one probe's evidence for one person comes from, for the lesson."""

    @abstractmethod
    def calibrate(self, gallery: Gallery, near_copies: Array) -> Calibration:
        """What evidence strangers give. `near_copies` has one number for each distinct photo."""

    def doubts(self, gallery: Gallery) -> Doubts:
        """None, unless this scoring is sharp enough to tell."""
        return Doubts([], [])

    def fitted(self, gallery: Gallery) -> Gallery:
        """A gallery without weights, now with those of this scoring and of its classifier."""
        return gallery._replace(weights=self.weights(gallery)).with_classifier()

    def held_out_people(self, gallery: Gallery) -> Array:
        """The evidence that the faces of each person give for the others, when left out."""
        if gallery.people == 1:
            return np.empty(0)
        folds = gallery.people if gallery.people <= 2 * _FOLDS else _FOLDS
        evidence = []
        for fold in range(folds):
            out = gallery.labels % folds == fold
            probes = _thinned(np.flatnonzero(out), gallery.labels)
            rest, held = self._refitted(gallery, ~out, probes)
            evidence.append(self.evidence(rest, held, gallery.vagueness[probes]).ravel())
        return np.concatenate(evidence)

    def held_out_photos(
        self, gallery: Gallery, near_copies: Array
    ) -> Iterator[tuple[Array, Gallery, Signatures]]:
        """Hold out a share of each person's photos in turn, each with its near-copies.

        Yields their indices, the gallery of the others, and their signatures in that gallery.
        """
        labels = gallery.labels
        originals = np.unique(near_copies, return_index=True)[1]
        testable = np.bincount(labels[originals])[labels] > 1
        for fold in range(_FOLDS):
            out = testable & (near_copies % _FOLDS == fold)
            probes = _thinned(originals[out[originals]], labels)
            if len(probes):
                yield probes, *self._refitted(gallery, ~out, probes)

    def _refitted(self, gallery: Gallery, kept: Array, probes: Array) -> tuple[Gallery, Signatures]:
        """Turning the axes changes nothing, except for distances that divide by the eigenvalues.
        Only those need the components fitted again.
        """
        known, held = gallery.signatures.take(kept), gallery.signatures.take(probes)
        eigenvalues = gallery.eigenvalues
        if (gallery.ranking.distance or "").startswith("mahalanobis"):
            scaler = fit_scaler(known.coordinates, "center" if self.centered else None)
            space, known = fit_space(known.coordinates, scaler)
            inner, eigenvalues = space.project(held.coordinates), space.eigenvalues
            held = Signatures(inner.coordinates, np.hypot(inner.residuals, held.residuals))
        labels = np.unique(gallery.labels[kept], return_inverse=True)[1]
        rest = Gallery(gallery.ranking, known, gallery.vagueness[kept], labels, eigenvalues, {})
        return self.fitted(rest), held


def _thinned(faces: Array, labels: Array) -> Array:
    """At most _MOST_PROBES of these faces, taken from each person in turn."""
    turn = np.arange(len(faces)) - np.searchsorted(labels[faces], labels[faces])
    most = min(_MOST_PROBES, max(50, _MOST_DISTANCES // len(labels)))
    # Evenly over the people, who are sorted by name, when there are more of them than that.
    return faces[np.lexsort((labels[faces] * _GOLDEN % 1, turn))[:most]]
