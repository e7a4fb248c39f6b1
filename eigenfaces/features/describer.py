"""What a way to describe faces must provide."""

from abc import ABC, abstractmethod

import numpy as np

from eigenfaces.arrays import Array
from eigenfaces.core.faces import Cuts
from eigenfaces.core.geometry import Size
from eigenfaces.core.options import Distance
from eigenfaces.core.space import Described
from eigenfaces.loader import BATCH
from eigenfaces.matching.scoring import Scoring
from eigenfaces.parallel.batches import in_batches


class Describer(ABC):
    """Turns cut faces into rows. All that differs between methods is in one of these."""

    space: str  # what the principal components of its rows are called
    components: int  # how many of them to keep by default
    distance: Distance  # the default of the classifiers that take one
    aligns_crops: bool  # False takes crops as they are
    standardized: bool  # whether its rows arrive standardized, by faces other than the gallery's

    @property
    @abstractmethod
    def version(self) -> str:
        """Changes whenever its rows do. A model of another version is refitted on loading."""

    @property
    @abstractmethod
    def scoring(self) -> Scoring:
        """How likeness between its rows becomes a false match rate."""

    @abstractmethod
    def row_length(self, size: Size) -> int:
        """The number of variables for faces of this size."""

    @abstractmethod
    def describe(self, faces: Cuts) -> Described:
        """A row for each face, which depends on its own face alone."""

    def describe_all(self, faces: Cuts) -> Described:
        """As `describe`, on all cores."""
        parts = in_batches(self.describe, faces, BATCH)
        return Described(*map(np.concatenate, zip(*parts, strict=True)))

    def preview(self, face: Cuts) -> Array | None:
        """One face as the method sees it, shaped (height, width), for the lesson."""
        return None

    def filters(self) -> Array:
        """The patches (n, side, side) that it looks for, for `show-components`."""
        return np.empty((0, 0, 0))
