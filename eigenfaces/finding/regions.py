"""Sampling a face from a picture, at any shift, scale and tilt."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from eigenfaces.arrays import Array
from eigenfaces.core.geometry import Frame, Pose, Size

_AFFINE, _BILINEAR = Image.Transform.AFFINE, Image.Resampling.BILINEAR
_MARGIN = 1.7  # face units kept around a guess: the aligner's widest view, and room to move
_SHARP_ENOUGH = 0.8  # down to this scale, sampling without anti-aliasing does no visible harm


def warp(image: Image.Image, pose: Pose, frame: Frame, size: Size) -> Array:
    """Sample a frame of a face. It does not anti-alias, so the image must be near that scale."""
    across = pose.unit * frame.width / size[0]
    down = pose.unit * 1j * frame.height / size[1]
    corner = pose.center + pose.unit * complex(frame.left, frame.top)
    matrix = (across.real, down.real, corner.real, across.imag, down.imag, corner.imag)
    return np.asarray(image.transform(size, _AFFINE, matrix, _BILINEAR))


class Region(NamedTuple):
    """A part of a picture, reduced to about the scale at which it will be sampled."""

    image: Image.Image
    scale: float = 1  # its pixels for each of the picture's
    origin: complex = 0  # its corner in the picture

    def sample(self, pose: Pose, frame: Frame, size: Size) -> Array:
        """The pixels (height, width) of a frame of the face at `pose` in the picture."""
        return warp(self.image, pose.rescaled(self.scale, self.origin), frame, size)


def region_around(gray: Image.Image, pose: Pose, density: float) -> Region:
    """For sampling a face at `density` pixels a face unit.

    The picture's edge pixels are repeated outwards, as a black border would be the strongest edge.
    """
    reach = _MARGIN * abs(pose.unit)
    x = min(max(pose.center.real, 1), gray.width - 1)
    y = min(max(pose.center.imag, 1), gray.height - 1)
    left, top = max(0, int(x - reach)), max(0, int(y - reach))
    right, bottom = min(gray.width, int(x + reach) + 1), min(gray.height, int(y + reach) + 1)
    scale = density / abs(pose.unit)
    if scale < _SHARP_ENOUGH:
        size = max(1, int((right - left) * scale)), max(1, int((bottom - top) * scale))
        box = left, top, min(right, left + size[0] / scale), min(bottom, top + size[1] / scale)
        part = gray.resize(size, Image.Resampling.HAMMING, box, reducing_gap=3)
    else:
        scale, part = 1, gray.crop((left, top, right, bottom))
    steps = np.arange(int(2 * reach * scale) + 2)
    column, row = int((x - reach - left) * scale), int((y - reach - top) * scale)
    padded = np.asarray(part).take(steps + column, 1, mode="clip").take(steps + row, 0, mode="clip")
    origin = complex(left + column / scale, top + row / scale)
    return Region(Image.fromarray(padded), scale, origin)
