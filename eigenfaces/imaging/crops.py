"""Recognize a crop: a picture that one face fills. A detector misses many of these."""

from collections.abc import Sequence
from typing import Literal

from PIL import Image

from eigenfaces.core.geometry import Size
from eigenfaces.core.recipe import Recipe
from eigenfaces.imaging.align import Surroundings
from eigenfaces.imaging.checks import CERTAIN_FACE, checked, filling_pose, glance
from eigenfaces.imaging.read import extremes

SMALLEST_SIDE = 16
_POSSIBLE_CROP, _CERTAIN_CROP = -4.0, 4.0  # log odds
_FILLS = 0.66  # a face at least this share of the filling size makes its picture a crop

# A crop's aligned face; True for a crop that needs no aligning; None for any other picture.
Crop = Surroundings | Literal[True] | None


def find_crops(grays: Sequence[Image.Image], recipe: Recipe) -> list[Crop]:
    """Which of these pictures are filled by one face."""
    crops: list[Crop] = [None] * len(grays)
    if recipe.detect == "always" or not grays:
        return crops
    trusted = recipe.detect == "never"
    doubtful = {}
    for index, (gray, look) in enumerate(zip(grays, glance(grays), strict=True)):
        if trusted:
            if len(set(extremes(gray))) == 1:
                continue
        elif look.crop_odds < _POSSIBLE_CROP or not _crop_shaped(gray.size):
            continue
        if keeps_framing(gray.size, recipe) and (trusted or look.crop_odds > _CERTAIN_CROP):
            crops[index] = True
        else:
            doubtful[index] = look
    guessed = [Surroundings(grays[i], look.pose, recipe.density) for i, look in doubtful.items()]
    aligned = checked(guessed, stages=(1, 2))  # the glance stands in for the first stage
    for (index, look), (around, odds) in zip(doubtful.items(), aligned, strict=True):
        if odds < CERTAIN_FACE:  # two stages can stop short of a turned face
            odds = checked([around])[0].odds
        size = grays[index].size
        if size == recipe.crop_size:  # a good sign in itself, which lets very dark crops through
            is_crop = odds + look.crop_odds > -1 or look.crop_odds > CERTAIN_FACE
        else:
            fills = abs(around.pose.unit) > _FILLS * abs(filling_pose(size).unit)
            either = odds > 0 or look.crop_odds > _CERTAIN_CROP
            is_crop = fills and either and odds + look.crop_odds > 0
        if trusted or is_crop:
            crops[index] = around
    return crops


def keeps_framing(size: Size, recipe: Recipe) -> bool:
    """Whether a crop of this size is only resized, because the gallery's crops were."""
    if recipe.crop_size is None:
        return False
    squeeze = size[0] * recipe.crop_size[1] / (size[1] * recipe.crop_size[0])
    return recipe.detect == "never" or 0.8 <= squeeze <= 1.25


def _crop_shaped(size: Size) -> bool:
    return min(size) >= SMALLEST_SIDE and 0.55 <= size[0] / size[1] <= 1.35
