"""A picture at every halving of its size, so that any scale can be sampled without aliasing."""

import math

from PIL import Image

from eigenfaces.arrays import Array
from eigenfaces.core.geometry import Frame, Pose, Size
from eigenfaces.finding.regions import warp

OUTSIDE = 128  # the gray that the detector sees beyond a picture's edge


class Pyramid:
    def __init__(self, gray: Image.Image) -> None:
        self.size = gray.size
        self._levels = [gray]

    def level(self, scale: float) -> tuple[Image.Image, float]:
        """The smallest halving that is at least `scale` times the picture, and its own scale."""
        number = max(0, math.floor(-math.log2(scale)))
        while len(self._levels) <= number:
            self._levels.append(self._levels[-1].reduce(2))
        return self._levels[number], 0.5**number

    def sample(self, pose: Pose, frame: Frame, size: Size) -> Array:
        """A frame of a face, shaped (height, width)."""
        image, scale = self.level(0.85 * size[0] / (frame.width * abs(pose.unit)))
        return warp(image, pose.rescaled(scale), frame, size, OUTSIDE)
