"""Recognize a crop: a picture that one face fills. A detector misses many of these."""

from collections.abc import Sequence

from eigenfaces.core.geometry import Detection, Size
from eigenfaces.core.recipe import Recipe
from eigenfaces.finding.aligner import guess_at
from eigenfaces.finding.checks import CERTAIN_FACE, align_and_judge, filling_pose, guess_crops
from eigenfaces.inputs.photos import Picture, extremes

SMALLEST_SIDE = 16
_POSSIBLE_CROP, _CERTAIN_CROP = -4.0, 4.0  # log odds
_FILLS = 0.66  # a face at least this share of the filling size makes its picture a crop


def find_crops(pictures: Sequence[Picture], recipe: Recipe) -> list[Detection | None]:
    """For each picture the face that fills it, or None if it is no crop."""
    crops: list[Detection | None] = [None] * len(pictures)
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
            crops[index] = Detection((0, 0, *pictures[index].full_size), None)
        else:
            doubtful[index] = look
    guessed = [guess_at(grays[i], look.pose, recipe.density) for i, look in doubtful.items()]
    aligned = align_and_judge(guessed, stages=(1, 2))  # the guess stands in for the first stage
    for (index, look), (guess, odds) in zip(doubtful.items(), aligned, strict=True):
        if odds < CERTAIN_FACE:  # two stages can stop short of a turned face
            ((guess, odds),) = align_and_judge([guess])
        size, picture = grays[index].size, pictures[index]
        if size == recipe.crop_size:  # a good sign in itself, which lets very dark crops through
            is_crop = odds + look.crop_odds > -1 or look.crop_odds > CERTAIN_FACE
        else:
            fills = abs(guess.pose.unit) > _FILLS * abs(filling_pose(size).unit)
            either = odds > 0 or look.crop_odds > _CERTAIN_CROP
            is_crop = fills and either and odds + look.crop_odds > 0
        if trusted or is_crop:
            pose = None if keeps_framing(size, recipe) else guess.pose.rescaled(1 / picture.scale)
            crops[index] = Detection((0, 0, *picture.full_size), pose, guess.start)
    return crops


def keeps_framing(size: Size, recipe: Recipe) -> bool:
    """Whether a crop of this size is only resized, because the gallery's crops were."""
    if recipe.crop_size is None:
        return False
    squeeze = size[0] * recipe.crop_size[1] / (size[1] * recipe.crop_size[0])
    return recipe.detect == "never" or 0.8 <= squeeze <= 1.25


def _crop_shaped(size: Size) -> bool:
    return min(size) >= SMALLEST_SIDE and 0.55 <= size[0] / size[1] <= 1.35
