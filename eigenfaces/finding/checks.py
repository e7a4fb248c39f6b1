"""Two yes-or-no questions on a descriptor: is this picture a crop, and is this box a face?"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from eigenfaces.arrays import Array, affine
from eigenfaces.core.geometry import Pose, Size
from eigenfaces.finding.aligner import Guess, align
from eigenfaces.finding.gradients import THUMBNAIL, describe
from eigenfaces.parameters import shipped

CERTAIN_FACE = 3.0  # log odds


class Aligned(NamedTuple):
    guess: Guess
    odds: float  # log odds that it is a face


class CropGuess(NamedTuple):
    """What a whole picture looks like at thumbnail size."""

    crop_odds: float  # log odds that one face fills it
    pose: Pose  # where that face would be


def guess_crops(grays: Sequence[Image.Image]) -> list[CropGuess]:
    seen = describe_pictures(grays)
    steps = affine(seen, shipped("aligner")["glance"]).tolist()
    return [
        CropGuess(odds, filling_pose(gray.size).moved(step))
        for gray, odds, step in zip(grays, _log_odds(seen, "crop").tolist(), steps, strict=True)
    ]


def align_and_judge(guesses: Sequence[Guess], stages: Sequence[int] = (0, 1, 2)) -> list[Aligned]:
    """Align each guess, and say how much the result looks like a face."""
    if not guesses:
        return []
    aligned, seen = align(guesses, stages)
    return list(map(Aligned, aligned, face_odds(seen).tolist()))


def face_odds(descriptors: Array) -> Array:
    """Log odds that each aligned box holds a face, from the descriptors that `align` returns."""
    return _log_odds(descriptors, "face")


def describe_pictures(grays: Sequence[Image.Image]) -> Array:
    small = [gray.resize(THUMBNAIL, Image.Resampling.BILINEAR, reducing_gap=2) for gray in grays]
    pixels = np.frombuffer(b"".join(image.tobytes() for image in small), np.uint8)
    return describe(pixels.reshape(-1, *THUMBNAIL))


def filling_pose(size: Size) -> Pose:
    """The pose of an upright face that fills a picture of this size."""
    return Pose(complex(*size) / 2, math.sqrt(size[0] * size[1]) / 2)


def _log_odds(descriptors: Array, question: str) -> Array:
    """A classifier with one hidden layer of rectified units."""
    weights = shipped("checks")
    hidden = np.maximum(affine(descriptors, weights[f"{question}.hidden"]), 0)
    return affine(hidden, weights[f"{question}.output"])[:, 0]
