"""Align faces without landmarks: each stage regresses the remaining shift, scale and tilt.

This is the supervised descent of Xiong and De la Torre (2013), on a pose in place of points.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from eigenfaces.arrays import Array, affine
from eigenfaces.core.geometry import Frame, Pose
from eigenfaces.finding.gradients import THUMBNAIL, describe
from eigenfaces.finding.regions import Region, region_around
from eigenfaces.parameters import shipped

STAGE_REACHES = (1.15, 0.95, 0.9)  # half the side of what each stage sees, in face units
DENSITY = 26  # pixels a face unit: a little over that of the last stage
_REGION_REACH = 1.7  # the widest stage, and room to move


class Guess(NamedTuple):
    """Where a face may be, with the region that the aligner samples it from."""

    pose: Pose
    region: Region


def guess_at(gray: Image.Image, pose: Pose) -> Guess:
    return Guess(pose, region_around(gray, pose, DENSITY, _REGION_REACH))


def descriptors(guesses: Sequence[Guess], reach: float) -> Array:
    """Shaped (n, 648), of the square that extends `reach` face units from each center."""
    frame = Frame.square(reach)
    return describe(np.array([g.region.sample(g.pose, frame, THUMBNAIL) for g in guesses]))


def align(guesses: Sequence[Guess], stages: Iterable[int] = (0, 1, 2)) -> tuple[list[Guess], Array]:
    """The guesses moved into place, and the descriptors that the last stage saw."""
    for stage in stages:
        seen = descriptors(guesses, STAGE_REACHES[stage])
        guesses = moved(guesses, affine(seen, shipped("aligner")["stages"][stage]))
    return list(guesses), seen


def moved(guesses: Sequence[Guess], steps: Array) -> list[Guess]:
    """`steps` is shaped (n, 4), as `Pose.moved` takes them."""
    pairs = zip(guesses, steps.tolist(), strict=True)
    return [guess._replace(pose=guess.pose.moved(step)) for guess, step in pairs]
