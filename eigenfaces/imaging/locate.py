"""From pictures to cut faces, whether a picture is a crop, a scene, or has no face."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from eigenfaces.core.arrays import Array
from eigenfaces.core.geometry import Box, Pose, Size
from eigenfaces.core.recipe import Recipe
from eigenfaces.imaging.align import Surroundings
from eigenfaces.imaging.crops import find_crops, keeps_framing
from eigenfaces.imaging.read import Picture, stretched
from eigenfaces.imaging.scenes import find_faces


class Face(NamedTuple):
    pixels: Array  # (height, width) of the recipe's size, uint8
    box: Box


def locate(pictures: Sequence[Picture], recipe: Recipe) -> list[list[Face]]:
    """The faces of each picture, the most prominent first."""
    bright = [stretched(picture.gray) for picture in pictures]
    grays = bright if recipe.stretch else [picture.gray for picture in pictures]
    crops = find_crops(bright, recipe)
    results = []
    for picture, gray, searched, crop in zip(pictures, grays, bright, crops, strict=True):
        whole = (0, 0, *picture.full_size)
        if crop is None:
            found = [] if recipe.detect == "never" else find_faces(searched, picture, recipe)
            zoom = picture.full_size[0] / gray.width
            boxes = [_box(around.pose.rescaled(zoom), picture.full_size) for around in found]
        elif crop is True or keeps_framing(gray.size, recipe):
            results.append([Face(_resized(gray, recipe.size), whole)])
            continue
        else:
            found, boxes = [crop], [whole]
        if gray is not searched:
            found = [Surroundings(gray, around.pose, recipe.density) for around in found]
        cuts = [around.cut(recipe.frame, recipe.size) for around in found]
        results.append(list(map(Face, cuts, boxes)))
    return results


def _resized(gray: Image.Image, size: Size) -> Array:
    return np.asarray(gray if gray.size == size else gray.resize(size, Image.Resampling.BILINEAR))


def _box(pose: Pose, size: Size) -> Box:
    reach = 0.9 * abs(pose.unit)
    left, top = max(0, round(pose.center.real - reach)), max(0, round(pose.center.imag - reach))
    right = min(size[0], round(pose.center.real + reach))
    bottom = min(size[1], round(pose.center.imag + reach))
    return left, top, right - left, bottom - top
