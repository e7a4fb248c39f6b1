"""Where a face is.

Photo coordinates have x to the right and y down, from the outer corner of the first pixel. A
point is the complex number x + iy, so that one multiplication turns and scales it. Face
coordinates have their origin on the bridge of the nose, and a face is about 1.4 units wide.
"""

import cmath
from collections.abc import Sequence
from typing import NamedTuple

Size = tuple[int, int]  # width, height
Box = tuple[int, int, int, int]  # x, y, width, height


class Frame(NamedTuple):
    """The rectangle that is cut from a face, in face coordinates."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @classmethod
    def square(cls, reach: float) -> "Frame":
        return cls(-reach, -reach, reach, reach)


class Pose(NamedTuple):
    """Shift, scale and tilt: the face point q lies at `center + unit * q` in the photo."""

    center: complex
    unit: complex

    def moved(self, step: Sequence[float]) -> "Pose":
        """Apply a step: x and y in face units, the log of a scale, and a turn in radians."""
        x, y, scale, turn = step
        return Pose(
            self.center + self.unit * complex(x, y), self.unit * cmath.exp(complex(scale, turn))
        )

    def step_to(self, other: "Pose") -> tuple[float, float, float, float]:
        """The step that `moved` needs to reach another pose."""
        shift = (other.center - self.center) / self.unit
        change = cmath.log(other.unit / self.unit)
        return shift.real, shift.imag, change.real, change.imag

    def rescaled(self, factor: complex, origin: complex = 0) -> "Pose":
        """The same face in a copy of the photo that starts at `origin` and is scaled."""
        return Pose((self.center - origin) * factor, self.unit * factor)


STANDARD_FRAME = Frame(-0.72, -0.9, 0.72, 0.95)
STANDARD_SIZE = (56, 72)
# Raise this if face coordinates ever change their meaning. Saved faces are cut in them.
FRAME_VERSION = 1
FACE_WIDTH = 1.8  # in face units: of its box, which holds the ears
SAME_PLACE = 0.4  # overlap: two finders' boxes on one face pass it, and two faces' boxes do not


class Detection(NamedTuple):
    """The place of one face, in the pixels of the upright, full-size photo."""

    box: Box
    pose: Pose | None  # None for a crop that keeps its framing


def holds_face(region: Box, face: Box) -> bool:
    """Whether another program's region marks this face. Some draw it tight, some with the hair."""
    inside = all(
        region[i] <= face[i] + face[i + 2] / 2 <= region[i] + region[i + 2] for i in (0, 1)
    )
    return inside and overlap(region, face) > 0.15


def overlap(a: Box, b: Box) -> float:
    """Intersection over union."""
    width, height = (
        max(0, min(a[i] + a[i + 2], b[i] + b[i + 2]) - max(a[i], b[i])) for i in (0, 1)
    )
    return width * height / max(1, a[2] * a[3] + b[2] * b[3] - width * height)
