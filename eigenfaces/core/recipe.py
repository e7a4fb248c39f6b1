"""How a photo becomes a face. A model stores its recipe, so probes take the same path."""

from typing import Literal, NamedTuple

from eigenfaces.core.geometry import STANDARD_FRAME, STANDARD_SIZE, Frame, Size

Detect = Literal["auto", "always", "never"]


class Recipe(NamedTuple):
    size: Size = STANDARD_SIZE
    frame: Frame = STANDARD_FRAME
    # Set for a gallery of crops that keep their framing: the size that most of them came in.
    crop_size: Size | None = None
    stretch: bool = True  # whether dark photos are brightened
    detect: Detect = "auto"
    min_face: int | None = None  # in pixels, for one search. A model does not keep it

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
