"""Sampling a face from a picture, at any shift, scale and tilt."""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image

from eigenfaces.arrays import Array
from eigenfaces.core.geometry import Frame, Pose, Size

_AFFINE, _BILINEAR = Image.Transform.AFFINE, Image.Resampling.BILINEAR
_SHARP_ENOUGH = 0.8  # down to this scale, sampling without anti-aliasing does no harm


def warp(image: Image.Image, pose: Pose, frame: Frame, size: Size, outside: int = 0) -> Array:
    """Sample a frame of a face. It does not anti-alias, so the image must be near that scale."""
    across = pose.unit * frame.width / size[0]
    down = pose.unit * 1j * frame.height / size[1]
    corner = pose.center + pose.unit * complex(frame.left, frame.top)
    matrix = (across.real, down.real, corner.real, across.imag, down.imag, corner.imag)
    return np.asarray(image.transform(size, _AFFINE, matrix, _BILINEAR, fillcolor=outside))


class Region(NamedTuple):
    """A part of a picture, reduced to about the scale at which it will be sampled."""

    image: Image.Image
    scale: float = 1  # its pixels for each of the picture's
    origin: complex = 0  # its corner in the picture

    def sample(self, pose: Pose, frame: Frame, size: Size) -> Array:
        """The pixels (height, width) of a frame of the face at `pose` in the picture."""
        return warp(self.image, pose.rescaled(self.scale, self.origin), frame, size)


def cut_frame(image: Image.Image, pose: Pose, frame: Frame, size: Size) -> Array:
    """A frame of a face, with anti-aliasing: (height, width), and the image's channels if any."""
    left, top, right, bottom = frame
    turn = pose.unit / abs(pose.unit)
    corners = [turn * complex(x, y) for x in (left, right) for y in (top, bottom)]
    reach = max(max(abs(corner.real), abs(corner.imag)) for corner in corners) + 0.1
    return region_around(image, pose, size[0] / frame.width, reach).sample(pose, frame, size)


def region_around(image: Image.Image, pose: Pose, density: float, reach: float) -> Region:
    """For sampling up to `reach` face units from a face, at `density` pixels a unit.

    The picture's edge pixels are repeated outwards, as a black border would be the strongest edge.
    """
    reach, scale = reach * abs(pose.unit), density / abs(pose.unit)
    x = min(max(pose.center.real, 1), image.width - 1)
    y = min(max(pose.center.imag, 1), image.height - 1)
    reach += abs(pose.center - complex(x, y))
    left, top = max(0, int(x - reach)), max(0, int(y - reach))
    right, bottom = min(image.width, int(x + reach) + 1), min(image.height, int(y + reach) + 1)
    if scale < _SHARP_ENOUGH:
        size = max(1, int((right - left) * scale)), max(1, int((bottom - top) * scale))
        box = left, top, min(right, left + size[0] / scale), min(bottom, top + size[1] / scale)
        part = image.resize(size, Image.Resampling.HAMMING, box, reducing_gap=3)
    else:
        scale, part = 1, image.crop((left, top, right, bottom))
    steps = np.arange(math.ceil(2 * reach * scale) + 3)
    column, row = math.floor((x - reach - left) * scale), math.floor((y - reach - top) * scale)
    padded = np.asarray(part).take(steps + column, 1, mode="clip").take(steps + row, 0, mode="clip")
    origin = complex(left + column / scale, top + row / scale)
    return Region(Image.fromarray(padded), scale, origin)
