"""Find the faces of a whole photo: cheap passes first, and more only where they may pay."""

import cmath
import math
from collections.abc import Sequence

from PIL import Image

from eigenfaces.core.geometry import Pose, Size
from eigenfaces.core.recipe import Recipe
from eigenfaces.finding.aligner import Guess, guess_at
from eigenfaces.finding.cascade import Search, guesses
from eigenfaces.finding.checks import CERTAIN_FACE, Aligned, align_and_judge
from eigenfaces.finding.crops import SMALLEST_SIDE
from eigenfaces.inputs.photos import Picture

_FACE = 1.0  # log odds
_LARGE_PHOTO = 2_000_000  # pixels
_STEEPEST_TILT = math.radians(40)

# The cascade also fires on faces a little smaller than its window, hence 0.115 for a tenth.
_USUAL = (Search(0.25, 1, 2), Search(0.115, 0.28, 2))
_SMALL = Search(0.056, 0.125, 2)
_TILTED = (Search(0.13, 1, 2, 18), Search(0.13, 1, 2, -18))
_THOROUGH = Search(0.25, 1, 1)
_PORTRAIT = 0.1  # a face unit of this share of the longer side


def search_scene(picture: Picture, recipe: Recipe) -> list[Guess]:
    """The aligned faces, the most prominent first."""
    gray = picture.bright
    if min(gray.size) < SMALLEST_SIDE:
        return []
    found: list[Aligned] = []

    def look(*searches: Search) -> list[Aligned]:
        """Add the faces of these passes, and return the certain ones among all so far."""
        poses = [pose for search in searches for pose in guesses(gray, search)]
        found[:] = _distinct(found + _verified(gray, poses, recipe))
        return [face for face in found if face.odds > CERTAIN_FACE]

    large = math.prod(picture.full_size) >= _LARGE_PHOTO
    certain = look(*_USUAL, _SMALL) if large else look(*_USUAL)
    # One large face is a portrait, and we are done. In any other photo more may be hiding.
    if len(certain) != 1 or abs(certain[0].guess.pose.unit) < _PORTRAIT * max(gray.size):
        certain = look(*_TILTED) if certain else look(*_TILTED, _THOROUGH)
    if not certain and not large:
        certain = look(_SMALL)
    # Beside a certain face, a doubtful one is usually none. Aligning once more is more precise.
    kept = [guess_at(gray, guess.pose, recipe.density) for guess, _ in certain or found]
    kept = [guess for guess, _ in align_and_judge(kept, stages=(1, 2, 2))]
    return sorted(kept, key=lambda guess: -_prominence(guess.pose, gray.size))


def _distinct(faces: list[Aligned]) -> list[Aligned]:
    """Of nested and overlapping boxes, the one that looks most like a face."""
    kept: list[Aligned] = []
    for face in sorted(faces, key=lambda face: -face.odds):
        if not any(_overlap(face.guess.pose, other.guess.pose) for other in kept):
            kept.append(face)
    return kept


def _verified(gray: Image.Image, poses: Sequence[Pose], recipe: Recipe) -> list[Aligned]:
    distinct: list[Pose] = []
    for pose in poses:
        if all(max(map(abs, pose.step_to(other))) > 0.15 for other in distinct):
            distinct.append(pose)
    aligned = align_and_judge([guess_at(gray, pose, recipe.density) for pose in distinct])
    return [face for face in aligned if _plausible(face, gray.size)]


def _plausible(face: Aligned, size: Size) -> bool:
    center, unit = face.guess.pose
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
