"""The one way to find faces, in crops and in whole photos, and the one way to cut them."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from eigenfaces.arrays import Array
from eigenfaces.core.geometry import Box, Detection, Pose, Size
from eigenfaces.core.recipe import Recipe
from eigenfaces.finding.crops import find_crops
from eigenfaces.finding.regions import region_around
from eigenfaces.finding.scenes import search_scene
from eigenfaces.inputs.photos import Picture
from eigenfaces.parameters import checksums

_BOX_REACH = 0.9  # face units from a box's center to its edge


def find(pictures: Sequence[Picture], recipe: Recipe) -> list[list[Detection]]:
    """The faces of each picture, the most prominent first. Several at once are only faster."""
    return [
        [crop] if crop else _in_scene(picture, recipe)
        for picture, crop in zip(pictures, find_crops(pictures, recipe), strict=True)
    ]


def cut(picture: Picture, detection: Detection, recipe: Recipe) -> Array:
    """A face as 8-bit pixels (height, width), of the recipe's size."""
    gray = picture.bright if recipe.stretch else picture.gray
    if detection.pose is None:
        return np.asarray(gray.resize(recipe.size, Image.Resampling.BILINEAR))
    pose = detection.pose.rescaled(picture.scale)
    start = detection.searched_at if gray is picture.bright else None
    region = region_around(gray, start or pose, recipe.density)
    return region.sample(pose, recipe.frame, recipe.size)


def version() -> str:
    """Changes with the finder's parameters. Faces that an older finder placed stay valid."""
    return checksums("aligner", "checks")


def _in_scene(picture: Picture, recipe: Recipe) -> list[Detection]:
    guesses = [] if recipe.detect == "never" else search_scene(picture, recipe)
    poses = [(guess.pose.rescaled(1 / picture.scale), guess.start) for guess in guesses]
    return [Detection(_box(pose, picture.full_size), pose, start) for pose, start in poses]


def _box(pose: Pose, size: Size) -> Box:
    reach = _BOX_REACH * abs(pose.unit)
    left, top = max(0, round(pose.center.real - reach)), max(0, round(pose.center.imag - reach))
    right = min(size[0], round(pose.center.real + reach))
    bottom = min(size[1], round(pose.center.imag + reach))
    return left, top, right - left, bottom - top
