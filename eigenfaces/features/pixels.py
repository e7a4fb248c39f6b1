"""The textbook's description of a face: its gray pixels (Turk and Pentland 1991)."""

import math

import numpy as np

from eigenfaces.core.faces import Cuts
from eigenfaces.core.geometry import Size
from eigenfaces.core.space import Described
from eigenfaces.features.describer import Describer
from eigenfaces.loader import flatten
from eigenfaces.matching.distance_scoring import DistanceScoring


class Pixels(Describer):
    """The classic method. Every model also has its space, whose components are the eigenfaces."""

    space = "pixel"
    components = 150
    distance = "euclidean"
    aligns_crops = False
    standardized = False
    version = "pixels"
    scoring = DistanceScoring()

    def row_length(self, size: Size) -> int:
        return math.prod(size)

    def describe(self, faces: Cuts) -> Described:
        return Described(flatten(faces.pixels), np.ones(len(faces), np.float32))

    def describe_all(self, faces: Cuts) -> Described:
        return self.describe(faces)  # no work to share out


DESCRIBER = PIXELS = Pixels()
