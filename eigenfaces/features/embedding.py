"""Describe faces by the vectors of a user's face network.

Each vector is measured once, from the photo, and the model keeps it. So refitting needs no network.
"""

from dataclasses import dataclass

import numpy as np

from eigenfaces.core.faces import Cuts
from eigenfaces.core.geometry import Size
from eigenfaces.core.space import Described
from eigenfaces.features.describer import Describer
from eigenfaces.features.texture import both_views, how_flawed
from eigenfaces.features.trial import FaceNetwork
from eigenfaces.matching.cosine_scoring import CosineScoring
from eigenfaces.matching.strangers import Strangers
from eigenfaces.parallel.batches import Progress
from eigenfaces.parameters import checksums, shipped


class NetworkStrangers(Strangers):
    """A network is little moved by the setting, and its strangers score almost normally.

    These were chosen on the benchmark's protocols, with MobileFaceNet.
    """

    likeness_slope = 0.0
    most_likeness = assumed_likeness = 0.6
    few_people_margin = 0.3
    across_share = 0.65


_SPREAD_SHARE, _SKEW = 0.9, 0.01  # the trial's people are all of one kind, so it overstates
# A network finds blurred or tiny faces alike, so the flaws that textures show widen its levels too.
_USUAL_FLAW, _MOST_FLAW, _FLAW_SLOPE = 0.12, 0.5, 2.3
_RIDGES = 12  # a network has done most of what the discriminant would


@dataclass(frozen=True)
class Embedding(Describer):
    network: FaceNetwork

    space = "embedding"
    components = 1000
    distance = "cosine"
    aligns_crops = True
    standardized = True

    @property
    def version(self) -> str:
        return checksums("shape", "patterns", "vagueness")

    @property
    def scoring(self) -> CosineScoring:
        return CosineScoring(NetworkStrangers(_SPREAD_SHARE * self.network.spread, _SKEW), _RIDGES)

    def row_length(self, size: Size) -> int:
        return len(self.network.center)

    def describe(self, faces: Cuts) -> Described:
        assert faces.vectors is not None  # the loader measured them
        flawed = how_flawed(both_views(faces), shipped("vagueness"))
        excess = flawed.clip(_USUAL_FLAW, _MOST_FLAW) - _USUAL_FLAW
        return Described(faces.vectors, np.exp(_FLAW_SLOPE * excess, dtype=np.float32))

    def describe_packed(self, faces: Cuts, progress: Progress | None = None) -> Described:
        return self.describe_all(faces)  # short enough as they are
