"""Recognize a crop: a picture that one face fills. It needs no search, and may be very dark."""

from collections.abc import Sequence
from typing import NamedTuple

from eigenfaces.core.geometry import Pose, Size
from eigenfaces.core.recipe import Recipe
from eigenfaces.finding.aligner import guess_at
from eigenfaces.finding.checks import CERTAIN_FACE, align_and_judge, filling_pose, guess_crops
from eigenfaces.inputs.photos import Picture, extremes

SMALLEST_SIDE = 16
_POSSIBLE_CROP, _CERTAIN_CROP = -4.0, 4.0  # log odds
_FILLS = 0.66  # a face at least this share of the filling size makes its picture a crop
_LARGEST_PLAIN_CROP = 256  # pixels on a side


class Crop(NamedTuple):
    pose: Pose  # in the full-size photo; only a rough one for a crop that keeps its framing
    certain: bool  # if not, the picture may be a scene that only looks like a face


def find_crops(pictures: Sequence[Picture], recipe: Recipe) -> list[Crop | None]:
    """For each picture the face that fills it, or None if it is no crop."""
    crops: list[Crop | None] = [None] * len(pictures)
    if recipe.detect == "always" or not pictures:
        return crops
    grays, trusted = [picture.bright for picture in pictures], recipe.detect == "never"
    doubtful = {}
    for index, (gray, look) in enumerate(zip(grays, guess_crops(grays), strict=True)):
        if trusted:
            if len(set(extremes(gray))) == 1:
                continue
        elif look.crop_odds < _POSSIBLE_CROP or not _crop_shaped(gray.size):
            continue
        if keeps_framing(gray.size, recipe) and (trusted or look.crop_odds > _CERTAIN_CROP):
            pose = look.pose.rescaled(1 / pictures[index].scale)
            crops[index] = Crop(pose, trusted or _is_plain(gray.size, recipe))
        else:
            doubtful[index] = look
    guessed = [guess_at(grays[index], look.pose) for index, look in doubtful.items()]
    aligned = align_and_judge(guessed, stages=(1, 2))  # the guess stands in for the first stage
    for (index, look), (guess, odds) in zip(doubtful.items(), aligned, strict=True):
        if odds < CERTAIN_FACE:  # two stages can stop short of a turned face
            ((guess, odds),) = align_and_judge([guess])
        size = grays[index].size
        if size == recipe.crop_size:  # a good sign in itself, which lets very dark crops through
            is_crop = odds + look.crop_odds > -1 or look.crop_odds > CERTAIN_FACE
            certain = True
        else:
            fills = abs(guess.pose.unit) > _FILLS * abs(filling_pose(size).unit)
            either = odds > 0 or look.crop_odds > _CERTAIN_CROP
            is_crop = fills and either and odds + look.crop_odds > 0
            certain = odds > CERTAIN_FACE and look.crop_odds > 0 and _is_plain(size, recipe)
        if trusted or is_crop:
            crops[index] = Crop(guess.pose.rescaled(1 / pictures[index].scale), trusted or certain)
    return crops


def keeps_framing(size: Size, recipe: Recipe) -> bool:
    """Whether a crop of this size is only resized, because the gallery's crops were."""
    if recipe.crop_size is None:
        return False
    squeeze = size[0] * recipe.crop_size[1] / (size[1] * recipe.crop_size[0])
    return recipe.detect == "never" or 0.8 <= squeeze <= 1.25


def _is_plain(size: Size, recipe: Recipe) -> bool:
    """Of a size that crops have and photos have not."""
    return max(size) <= _LARGEST_PLAIN_CROP or size == recipe.crop_size


def _crop_shaped(size: Size) -> bool:
    return min(size) >= SMALLEST_SIDE and 0.55 <= size[0] / size[1] <= 1.35
