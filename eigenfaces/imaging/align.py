"""Align faces without landmarks: each stage regresses the remaining shift, scale and tilt."""

from collections.abc import Iterable, Sequence

import numpy as np
from PIL import Image

from eigenfaces.core.arrays import Array
from eigenfaces.core.geometry import Frame, Pose, Size
from eigenfaces.core.shipped import parameters
from eigenfaces.imaging.gradients import THUMBNAIL, affine, describe

STAGE_REACHES = (1.15, 0.95, 0.9)  # half the side of what each stage sees, in face units
_AFFINE, _BILINEAR = Image.Transform.AFFINE, Image.Resampling.BILINEAR
_MARGIN = 1.7  # face units kept around the first guess
_THUMBNAIL_DENSITY = 22  # pixels a face unit


def warp(image: Image.Image, pose: Pose, frame: Frame, size: Size) -> Array:
    """Sample a frame of a face. It does not anti-alias, so the image must be near that scale."""
    across = pose.unit * frame.width / size[0]
    down = pose.unit * 1j * frame.height / size[1]
    corner = pose.center + pose.unit * complex(frame.left, frame.top)
    matrix = (across.real, down.real, corner.real, across.imag, down.imag, corner.imag)
    return np.asarray(image.transform(size, _AFFINE, matrix, _BILINEAR))


class View:
    """A face's pose in a photo, and a copy of that photo that is small enough to sample from."""

    def __init__(
        self, copy: Image.Image, pose: Pose, scale: float = 1, origin: complex = 0
    ) -> None:
        self.pose = pose
        self._copy, self._copy_scale, self._origin = copy, scale, origin

    def thumbnail(self, reach: float) -> Array:
        pose = self.pose.rescaled(self._copy_scale, self._origin)
        return warp(self._copy, pose, Frame.square(reach), THUMBNAIL)


class Surroundings(View):
    """The part of a photo around a guessed face, shrunk to the scale it will be sampled at.

    The photo's edge pixels are repeated outwards, as a black border would be the strongest edge.
    """

    def __init__(self, gray: Image.Image, guess: Pose, density: float) -> None:
        """`density` is the pixels a face unit that `cut` will be asked for."""
        reach = _MARGIN * abs(guess.unit)
        x = min(max(guess.center.real, 1), gray.width - 1)
        y = min(max(guess.center.imag, 1), gray.height - 1)
        left, top = max(0, int(x - reach)), max(0, int(y - reach))
        right, bottom = min(gray.width, int(x + reach) + 1), min(gray.height, int(y + reach) + 1)
        scale = density / abs(guess.unit)
        if scale < 0.8:
            size = max(1, int((right - left) * scale)), max(1, int((bottom - top) * scale))
            box = (
                left,
                top,
                min(right, left + size[0] / scale),
                min(bottom, top + size[1] / scale),
            )
            part = gray.resize(size, Image.Resampling.HAMMING, box, reducing_gap=3)
        else:
            scale, part = 1, gray.crop((left, top, right, bottom))
        steps = np.arange(int(2 * reach * scale) + 2)
        column, row = int((x - reach - left) * scale), int((y - reach - top) * scale)
        padded = np.asarray(part).take(steps + column, 1, mode="clip")
        self._fine = Image.fromarray(padded.take(steps + row, 0, mode="clip"))
        self._scale = scale
        origin = complex(left + column / scale, top + row / scale)
        shrink = max(1, round(abs(guess.unit) * scale / _THUMBNAIL_DENSITY))
        super().__init__(self._fine.reduce(shrink), guess, scale / shrink, origin)

    def cut(self, frame: Frame, size: Size) -> Array:
        return warp(self._fine, self.pose.rescaled(self._scale, self._origin), frame, size)


def descriptors(faces: Sequence[View], reach: float) -> Array:
    thumbnails = np.array([face.thumbnail(reach) for face in faces])
    return describe(thumbnails)


def align(faces: Sequence[View], stages: Iterable[int] = (0, 1, 2)) -> Array:
    """Move each face's pose into place. Returns the descriptors that the last stage saw."""
    for stage in stages:
        seen = descriptors(faces, STAGE_REACHES[stage])
        steps = affine(seen, parameters("aligner").arrays["stages"][stage])
        for face, step in zip(faces, steps.tolist(), strict=True):
            face.pose = face.pose.moved(step)
    return seen
