"""The one way to find faces, in crops and in whole photos, and the one way to cut them."""

import cmath
import math
from collections.abc import Iterator, Sequence
from functools import partial
from threading import Lock

import numpy as np
from PIL import Image

from eigenfaces.arrays import Array
from eigenfaces.core.geometry import FACE_WIDTH, Box, Detection, Pose, Size
from eigenfaces.core.recipe import Recipe
from eigenfaces.finding.crops import Crop, find_crops, keeps_framing
from eigenfaces.finding.regions import cut_frame
from eigenfaces.finding.scenes import is_face, prominence, same_face, search, settled
from eigenfaces.inputs.photos import Picture
from eigenfaces.parameters import checksums

_SUBJECT = 1.4  # times the prominence of the next face
# That step is many tiny calls. Two threads in it would spend their time handing the GIL over.
_TELLING_CROPS = Lock()


def find(pictures: Sequence[Picture], recipe: Recipe) -> Iterator[list[Detection]]:
    """The faces of each picture, the most prominent first. Several at once are only faster.

    For a picture with too many faces, `next` raises a PhotoError, and can then be called again.
    """
    with _TELLING_CROPS:
        crops = find_crops(pictures, recipe)
    return map(partial(_faces_of, recipe=recipe), pictures, crops)


def cut(picture: Picture, detection: Detection, recipe: Recipe) -> Array:
    """A face as 8-bit pixels (height, width), of the recipe's size."""
    pose = detection.pose
    copy = picture.sharp_enough(recipe.density / abs(pose.unit)) if pose else picture
    gray = copy.bright if recipe.stretch else copy.gray
    if pose is None:
        return np.asarray(gray.resize(recipe.size, Image.Resampling.BILINEAR))
    return cut_frame(gray, pose.rescaled(copy.scale), recipe.frame, recipe.size)


def in_box(picture: Picture, box: Box) -> Detection:
    """The face inside a box that a user drew. It keeps that box, whatever its pose."""
    x, y, width, height = box
    rough = Pose(complex(x + width / 2, y + height / 2), (width * height) ** 0.5 / FACE_WIDTH)
    return Detection(box, settled(picture, rough))


def has_subject(detections: Sequence[Detection], size: Size) -> bool:
    """Whether the first face is so much larger or more central that the others are bystanders."""
    first, second, *_ = [
        *(prominence(one.pose, size) if one.pose else math.inf for one in detections),
        0,
        0,
    ]
    return first > _SUBJECT * second


def version() -> str:
    """Changes with the finder's parameters. Faces that an older finder placed stay valid."""
    return checksums("aligner", "checks", "proposer", "second_look")


def _faces_of(picture: Picture, crop: Crop | None, recipe: Recipe) -> list[Detection]:
    """A picture that may be a crop is searched too, and what the search finds comes first."""
    size = picture.full_size
    searched = recipe.detect != "never" and not (crop and crop.certain)
    poses = search(picture, recipe.min_face) if searched else []
    faces = [Detection(_box(pose, size), pose) for pose in poses]
    if crop and (
        _confirms(poses[0], crop.pose) if poses else not searched or is_face(picture, crop.pose)
    ):
        pose = poses[0] if poses else crop.pose
        faces[:1] = [Detection((0, 0, *size), None if keeps_framing(size, recipe) else pose)]
    return faces


def _confirms(found: Pose, filling: Pose) -> bool:
    """Whether the search found the face that fills the picture, as large and as upright."""
    return same_face(found, filling) and abs(cmath.log(found.unit / filling.unit)) < 0.5


def _box(pose: Pose, size: Size) -> Box:
    reach = FACE_WIDTH / 2 * abs(pose.unit)
    left, top = max(0, round(pose.center.real - reach)), max(0, round(pose.center.imag - reach))
    right = min(size[0], round(pose.center.real + reach))
    bottom = min(size[1], round(pose.center.imag + reach))
    return left, top, right - left, bottom - top
