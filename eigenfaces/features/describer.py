"""What a way to describe faces must provide."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

import numpy as np

from eigenfaces.arrays import Array, packed
from eigenfaces.core.faces import Cuts
from eigenfaces.core.geometry import Size
from eigenfaces.core.options import Distance
from eigenfaces.core.space import Described
from eigenfaces.matching.scoring import Scoring
from eigenfaces.parallel.batches import BATCH, Progress, in_batches


class Describer(ABC):
    """Turns cut faces into rows. All that differs between methods is in one of these."""

    space: str  # what the principal components of its rows are called
    components: int  # how many of them to keep by default
    distance: Distance  # the default of the classifiers that take one
    aligns_crops: bool  # False takes crops as they are
    standardized: bool  # whether its rows are of length 1, and standardized by other faces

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
        return _joined(in_batches(self.describe, faces, BATCH), len(faces))

    def describe_packed(self, faces: Cuts, progress: Progress | None = None) -> Described:
        """As `describe_all`, with `arrays.packed` rows, which take a quarter of the room."""
        return _joined(in_batches(self._packed, faces, BATCH, progress), len(faces))

    def _packed(self, faces: Cuts) -> Described:
        rows, vagueness = self.describe(faces)
        return Described(packed(rows), vagueness)

    def preview(self, face: Cuts) -> Array | None:
        """One face as the method sees it, shaped (height, width), for the lesson."""
        return None

    def filters(self) -> Array:
        """The patches (n, side, side) that it looks for, for `show-components`."""
        return np.empty((0, 0, 0))


def _joined(parts: Iterable[Described], count: int) -> Described:
    """Filled in as the parts arrive, so that no row is held twice."""
    rows, vagueness, start = None, np.empty(count, np.float32), 0
    for part in parts:
        rows = np.empty((count, part.rows.shape[1]), part.rows.dtype) if rows is None else rows
        end = start + len(part.rows)
        rows[start:end], vagueness[start:end], start = *part, end
    assert rows is not None
    return Described(rows, vagueness)
