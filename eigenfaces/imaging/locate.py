"""Decide what each picture holds (a crop, a scene with faces, or no face) and cut the faces."""

import cmath
import math
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np
from PIL import Image

from eigenfaces.core.arrays import Array
from eigenfaces.core.geometry import Box, Pose, Size
from eigenfaces.core.recipe import Recipe
from eigenfaces.imaging.align import Surroundings, align
from eigenfaces.imaging.checks import face_odds, filling_pose, glance
from eigenfaces.imaging.detect import Search, guesses
from eigenfaces.imaging.read import Picture, extremes, stretched

# Log odds from the two checks.
_POSSIBLE_CROP = -4.0
_CERTAIN_CROP = 4.0
_FACE = 1.0
_CERTAIN_FACE = 3.0

_FILLS = 0.66  # a face at least this share of the filling size makes its picture a crop
_SMALLEST_SIDE = 16
_LARGE_PHOTO = 2_000_000  # pixels
_STEEPEST_TILT = math.radians(40)

# The cascade also fires on faces a little smaller than its window, hence 0.115 for a tenth.
_USUAL = (Search(0.25, 1, 2), Search(0.115, 0.28, 2))
_SMALL = Search(0.056, 0.125, 2)
# Tried in turn until one finds a face.
_HARDER = ((Search(0.25, 1, 1), Search(0.13, 1, 2, 18), Search(0.13, 1, 2, -18)), (_SMALL,))


class Face(NamedTuple):
    pixels: Array  # (height, width) of the recipe's size, uint8
    box: Box  # in the upright, full-size photo


class Aligned(NamedTuple):
    around: Surroundings
    odds: float


# A crop's aligned face; True for a crop that needs no aligning; None for any other picture.
Crop = Surroundings | Literal[True] | None


def locate(pictures: Sequence[Picture], recipe: Recipe) -> list[list[Face]]:
    """The faces of each picture, the most prominent first."""
    bright = [stretched(picture.gray) for picture in pictures]
    grays = bright if recipe.stretch else [picture.gray for picture in pictures]
    crops = find_crops(bright, recipe)
    results = []
    for picture, gray, searched, crop in zip(pictures, grays, bright, crops, strict=True):
        whole = (0, 0, *picture.full_size)
        if crop is None:
            found = [] if recipe.detect == "never" else _search(searched, picture, recipe)
            zoom = picture.full_size[0] / gray.width
            boxes = [_box(around.pose.rescaled(zoom), picture.full_size) for around in found]
        elif crop is True or _keeps_framing(gray.size, recipe):
            results.append([Face(_resized(gray, recipe.size), whole)])
            continue
        else:
            found, boxes = [crop], [whole]
        if gray is not searched:
            found = [Surroundings(gray, around.pose, recipe.density) for around in found]
        cuts = [around.cut(recipe.frame, recipe.size) for around in found]
        results.append(list(map(Face, cuts, boxes)))
    return results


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
        if _keeps_framing(gray.size, recipe) and (trusted or look.crop_odds > _CERTAIN_CROP):
            crops[index] = True
        else:
            doubtful[index] = look
    guessed = [Surroundings(grays[i], look.pose, recipe.density) for i, look in doubtful.items()]
    checked = _checked(guessed, stages=(1, 2))  # the glance stands in for the first stage
    for (index, look), (around, odds) in zip(doubtful.items(), checked, strict=True):
        if odds < _CERTAIN_FACE:  # two stages can stop short of a turned face
            odds = _checked([around])[0].odds
        size = grays[index].size
        if size == recipe.crop_size:  # a good sign in itself, which lets very dark crops through
            is_crop = odds + look.crop_odds > -1 or look.crop_odds > _CERTAIN_FACE
        else:
            fills = abs(around.pose.unit) > _FILLS * abs(filling_pose(size).unit)
            is_crop = fills and odds + look.crop_odds > 0 and max(odds, look.crop_odds - 4) > 0
        if trusted or is_crop:
            crops[index] = around
    return crops


def _crop_shaped(size: Size) -> bool:
    return min(size) >= _SMALLEST_SIDE and 0.55 <= size[0] / size[1] <= 1.35


def _keeps_framing(size: Size, recipe: Recipe) -> bool:
    """Whether a crop of this size is only resized, because the gallery's crops were."""
    if recipe.crop_size is None:
        return False
    squeeze = size[0] * recipe.crop_size[1] / (size[1] * recipe.crop_size[0])
    return recipe.detect == "never" or 0.8 <= squeeze <= 1.25


def _resized(gray: Image.Image, size: Size) -> Array:
    return np.asarray(gray if gray.size == size else gray.resize(size, Image.Resampling.BILINEAR))


def _checked(faces: Sequence[Surroundings], stages: Sequence[int] = (0, 1, 2)) -> list[Aligned]:
    if not faces:
        return []
    return list(map(Aligned, faces, face_odds(align(faces, stages)).tolist()))


def _search(gray: Image.Image, picture: Picture, recipe: Recipe) -> list[Surroundings]:
    if min(gray.size) < _SMALLEST_SIDE:
        return []
    found: list[Aligned] = []
    for poses in _rounds(gray, math.prod(picture.full_size) >= _LARGE_PHOTO):
        found += _verified(gray, poses, recipe)
        if any(face.odds > _CERTAIN_FACE for face in found):
            break
    kept: list[Surroundings] = []
    for around, _ in sorted(found, key=lambda face: -face.odds):
        if not any(_overlap(around.pose, other.pose) for other in kept):
            kept.append(around)
    # Once more from close by, which the regression does more precisely.
    kept = [Surroundings(gray, around.pose, recipe.density) for around in kept]
    _checked(kept, stages=(1, 2, 2))
    return sorted(kept, key=lambda around: -_prominence(around.pose, gray.size))


def _rounds(gray: Image.Image, large: bool) -> Iterator[list[Pose]]:
    """Guesses, from the cheapest round to the most thorough."""
    first = (*_USUAL, _SMALL) if large else _USUAL
    yield [pose for search in first for pose in guesses(gray, search)]
    for searches in _HARDER:
        yield [pose for search in searches if search not in first for pose in guesses(gray, search)]


def _verified(gray: Image.Image, poses: Sequence[Pose], recipe: Recipe) -> list[Aligned]:
    distinct: list[Pose] = []
    for pose in poses:
        if all(max(map(abs, pose.step_to(other))) > 0.15 for other in distinct):
            distinct.append(pose)
    checked = _checked([Surroundings(gray, pose, recipe.density) for pose in distinct])
    return [face for face in checked if _plausible(face, gray.size)]


def _plausible(face: Aligned, size: Size) -> bool:
    center, unit = face.around.pose
    # A small box has many more places to be wrong in, so it needs better odds.
    halvings = max(0, math.log2(0.18 * max(size) / abs(unit)))
    inside = 0 < center.real < size[0] and 0 < center.imag < size[1]
    upright = abs(cmath.phase(unit)) < _STEEPEST_TILT
    return inside and upright and face.odds > _FACE + 1.5 * halvings


def _overlap(a: Pose, b: Pose) -> bool:
    return abs(a.center - b.center) < 0.85 * max(abs(a.unit), abs(b.unit))


def _prominence(pose: Pose, size: Size) -> float:
    """Large and central."""
    off_center = abs(pose.center - complex(*size) / 2) / max(size)
    return abs(pose.unit) * math.exp(-2.5 * off_center)


def _box(pose: Pose, size: Size) -> Box:
    reach = 0.9 * abs(pose.unit)
    left, top = max(0, round(pose.center.real - reach)), max(0, round(pose.center.imag - reach))
    right = min(size[0], round(pose.center.real + reach))
    bottom = min(size[1], round(pose.center.imag + reach))
    return left, top, right - left, bottom - top
