"""The matcher: it projects rows, ranks the people, and decides whether the first is named."""

from typing import NamedTuple

import numpy as np

from eigenfaces.arrays import Array
from eigenfaces.core.space import Described, FaceSpace, Signatures
from eigenfaces.matching.calibration import Calibration
from eigenfaces.matching.gallery import Gallery
from eigenfaces.matching.scoring import Scoring


class Comparison(NamedTuple):
    """Probes against the people of a gallery."""

    signatures: Signatures
    distances: Array  # (probes, people), smaller is closer
    evidence: Array  # (probes, people), larger is closer
    calibration: Calibration

    @property
    def nearest(self) -> Array:
        """Each probe's nearest person."""
        result: Array = self.distances.argmin(axis=1)
        return result

    def false_match_rates(self, people: Array | None = None) -> Array:
        """For each probe: of this person, or else of its nearest."""
        people = self.nearest if people is None else people
        chosen = self.evidence[np.arange(len(people)), people]
        return np.array([self.calibration.false_match_rate(value) for value in chosen.tolist()])

    def named(self, rate: float) -> Array:
        """Which probes get their nearest person's name, if that share of strangers may get one."""
        return self.false_match_rates() <= rate


class Matcher(NamedTuple):
    space: FaceSpace
    gallery: Gallery
    scoring: Scoring
    calibration: Calibration

    def compare(self, probes: Described) -> Comparison:
        """Of faces as the gallery's method describes them."""
        return self.compare_signatures(self.space.project(probes.rows), probes.vagueness)

    def compare_signatures(self, probes: Signatures, vagueness: Array) -> Comparison:
        evidence = self.scoring.evidence(self.gallery, probes, vagueness)
        return Comparison(probes, self.gallery.distances(probes), evidence, self.calibration)
