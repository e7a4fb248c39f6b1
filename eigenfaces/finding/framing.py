"""Choose a recipe from a look at some of the training photos."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from eigenfaces.core.geometry import STANDARD_FRAME, STANDARD_SIZE, Frame, Pose, Size
from eigenfaces.core.options import FACE_SIDES
from eigenfaces.core.recipe import Framing, Recipe
from eigenfaces.finding.crops import find_crops
from eigenfaces.inputs.photos import Photo, Picture, try_read

Item = TypeVar("Item")

_SAMPLE = 15
# Crops that show less of the standard frame than this would be mostly padding once aligned.
_LEAST_COVERAGE = 0.75


def sampled(photos: Sequence[Item]) -> list[Item]:
    """The few that decide the recipe, evenly spread."""
    count = min(_SAMPLE, len(photos))
    return [photos[index * len(photos) // count] for index in range(count)]


def choose_recipe(photos: Sequence[Photo | Picture], framing: Framing) -> Recipe:
    """Faces are aligned in the standard frame, unless most photos are crops that must stay as
    they are: because the method aligns no crops, or because they are very tight.
    """
    size = framing.size or STANDARD_SIZE
    aligned = Recipe(
        size,
        _shaped_like(size),
        None,
        framing.align_crops,
        framing.detect,
        framing.min_face,
        framing.measurer,
    )
    if framing.detect == "always" or framing.measurer:
        return aligned
    pictures, crops = _read_sample(sampled(photos), stop_early=framing.detect == "auto")
    mostly_crops = 2 * len(crops) > len(pictures)
    if not pictures or not (mostly_crops or framing.detect == "never"):
        return aligned

    frame = STANDARD_FRAME
    if mostly_crops:
        edges = np.sort([_edges(picture.full_size, pose) for picture, pose in crops], axis=0)
        frame = Frame(*edges[len(crops) // 2].round(2).tolist())
        pictures = [picture for picture, _ in crops]
        if framing.align_crops and _coverage(frame) >= _LEAST_COVERAGE:
            return aligned
    sizes = Counter(picture.full_size for picture in pictures)
    crop_size = min(sizes, key=lambda size: (-sizes[size], size))
    own = _within(crop_size, max(STANDARD_SIZE) if framing.align_crops else FACE_SIDES[1])
    if mostly_crops and framing.align_crops:
        frame = _rounded(frame, crop_size)
    return aligned._replace(size=framing.size or own, frame=frame, crop_size=crop_size)


def _read_sample(
    sample: list[Photo | Picture], stop_early: bool
) -> tuple[list[Picture], list[tuple[Picture, Pose]]]:
    """The readable pictures, and the crops among them. It may stop once crops cannot be most."""
    pictures, crops = [], []
    for picture in map(try_read, sample):
        if isinstance(picture, Picture):
            pictures.append(picture)
            (crop,) = find_crops([picture], Recipe())
            crops += [(picture, crop.pose)] if crop else []
        if stop_early and 2 * (len(pictures) - len(crops)) >= len(sample):
            break
    return pictures, crops


def _edges(size: Size, pose: Pose) -> Frame:
    """A crop's edges in the coordinates of its face, leaving the tilt aside."""
    corner, unit = -pose.center / abs(pose.unit), abs(pose.unit)
    return Frame(
        corner.real, corner.imag, corner.real + size[0] / unit, corner.imag + size[1] / unit
    )


def _rounded(frame: Frame, size: Size) -> Frame:
    """So that other samples of the same crops give the same frame. The shape model, which finds
    each face within it, takes up the difference.
    """
    x, y = (round((low + high) / 2, 1) for low, high in (frame[::2], frame[1::2]))
    across = max(1, round(10 * math.sqrt(frame.width * frame.height * size[0] / size[1]))) / 20
    down = across * size[1] / size[0]
    return Frame(x - across, y - down, x + across, y + down)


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
