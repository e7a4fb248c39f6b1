"""Choose a recipe from a look at some of the training photos."""

from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from eigenfaces.core.geometry import STANDARD_FRAME, STANDARD_SIZE, Frame, Pose, Size
from eigenfaces.core.recipe import Recipe
from eigenfaces.core.settings import FACE_SIDES, Settings
from eigenfaces.imaging.align import Surroundings
from eigenfaces.imaging.crops import find_crops
from eigenfaces.imaging.loader import try_read
from eigenfaces.imaging.read import Photo, Picture, stretched

Item = TypeVar("Item")

_SAMPLE = 15
# Crops that show less of the standard frame than this would be mostly padding once aligned.
_LEAST_COVERAGE = 0.75


def sampled(photos: Sequence[Item]) -> list[Item]:
    """The few that a survey looks at, evenly spread."""
    count = min(_SAMPLE, len(photos))
    return [photos[index * len(photos) // count] for index in range(count)]


def survey(photos: Sequence[Photo | Picture], settings: Settings) -> Recipe:
    """Faces are aligned in the standard frame, unless most photos are crops that must stay as
    they are: all crops for the classic method, and very tight ones for the robust method.
    """
    classic = settings.method == "classic"
    size = settings.size or STANDARD_SIZE
    aligned = Recipe(size, _shaped_like(size), None, not classic, settings.detect)
    if settings.detect == "always":
        return aligned
    pictures, crops = _look_at(sampled(photos), hurry=settings.detect == "auto")
    mostly_crops = 2 * len(crops) > len(pictures)
    if not pictures or not (mostly_crops or settings.detect == "never"):
        return aligned

    frame = STANDARD_FRAME
    if mostly_crops:
        edges = np.sort([_edges(picture.gray.size, crop.pose) for picture, crop in crops], axis=0)
        frame = Frame(*edges[len(crops) // 2].round(2).tolist())
        pictures = [picture for picture, _ in crops]
        if not classic and _coverage(frame) >= _LEAST_COVERAGE:
            return aligned
    sizes = Counter(picture.full_size for picture in pictures)
    crop_size = min(sizes, key=lambda size: (-sizes[size], size))
    own = _within(crop_size, FACE_SIDES[1] if classic else max(STANDARD_SIZE))
    return aligned._replace(size=settings.size or own, frame=frame, crop_size=crop_size)


def _look_at(
    sample: list[Photo | Picture], hurry: bool
) -> tuple[list[Picture], list[tuple[Picture, Surroundings]]]:
    """The readable pictures, and the crops among them. In a hurry, stop once crops cannot win."""
    pictures, crops = [], []
    for picture in map(try_read, sample):
        if isinstance(picture, Picture):
            pictures.append(picture)
            (crop,) = find_crops([stretched(picture.gray)], Recipe())
            crops += [(picture, crop)] if isinstance(crop, Surroundings) else []
        if hurry and 2 * (len(pictures) - len(crops)) >= len(sample):
            break
    return pictures, crops


def _edges(size: Size, pose: Pose) -> Frame:
    """A crop's edges in the coordinates of its face, leaving the tilt aside."""
    corner, unit = -pose.center / abs(pose.unit), abs(pose.unit)
    return Frame(
        corner.real, corner.imag, corner.real + size[0] / unit, corner.imag + size[1] / unit
    )


def _coverage(frame: Frame) -> float:
    standard = STANDARD_FRAME
    width = min(frame.right, standard.right) - max(frame.left, standard.left)
    height = min(frame.bottom, standard.bottom) - max(frame.top, standard.top)
    return width * height / (standard.width * standard.height)


def _shaped_like(size: Size) -> Frame:
    """The standard frame, made wider or narrower so that this size does not distort faces."""
    widening = size[0] * STANDARD_SIZE[1] / (size[1] * STANDARD_SIZE[0])
    half = STANDARD_FRAME.right * widening
    return STANDARD_FRAME._replace(left=-half, right=half)


def _within(size: Size, longest: int) -> Size:
    scale = min(1, longest / max(size))
    return max(FACE_SIDES[0], round(size[0] * scale)), max(FACE_SIDES[0], round(size[1] * scale))
