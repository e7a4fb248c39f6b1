"""How a photo becomes a face. A model stores its recipe, so probes take the same path."""

from collections.abc import Hashable, Sequence
from typing import Any, Literal, NamedTuple, Protocol

from eigenfaces.arrays import Array
from eigenfaces.core.geometry import STANDARD_FRAME, STANDARD_SIZE, Detection, Frame, Size

Detect = Literal["auto", "always", "never"]


class Measurer(Hashable, Protocol):
    """Takes a vector of each face from the photo itself, as a face network does."""

    @property
    def checksum(self) -> str:
        """Equal for two measurers that give the same vectors."""

    def measure(self, picture: Any, detections: Sequence[Detection]) -> Array:
        """Rows (faces, length) for these faces of an `inputs.photos.Picture`."""


class Recipe(NamedTuple):
    size: Size = STANDARD_SIZE
    frame: Frame = STANDARD_FRAME
    # Set for a gallery of crops that keep their framing: the size that most of them came in.
    crop_size: Size | None = None
    stretch: bool = True  # whether dark photos are brightened
    detect: Detect = "auto"
    # These two are for one search, and are not saved.
    min_face: int | None = None  # in pixels
    measurer: Measurer | None = None

    def cuts_like(self, other: "Recipe") -> bool:
        """Whether faces that were cut with the two can be compared."""
        return (self.size, self.frame, self.stretch) == (other.size, other.frame, other.stretch)

    @property
    def density(self) -> float:
        """Pixels a face unit."""
        return self.size[0] / self.frame.width


class Framing(NamedTuple):
    """What is asked of a recipe, before the photos decide the rest."""

    size: Size | None = None
    detect: Detect = "auto"
    align_crops: bool = True  # False takes crops as they are: not aligned, and not brightened
    min_face: int | None = None
    measurer: Measurer | None = None  # it needs every face aligned, also in a tight crop
