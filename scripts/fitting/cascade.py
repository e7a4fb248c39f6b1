"""scikit-image's cascade, whose false boxes teach the face check what only looks like a face."""

import io
from functools import cache
from xml.etree import ElementTree

import numpy as np
from PIL import Image
from skimage.data import lbp_frontal_face_cascade_filename
from skimage.feature import Cascade

from eigenfaces.core.geometry import Pose

_STAGES = 11  # of its 20, so that it is wrong often enough
_WINDOW = 24  # its smallest, in pixels
_BORDER = 4  # pixels added around the picture


@cache
def _cascade() -> Cascade:
    tree = ElementTree.parse(lbp_frontal_face_cascade_filename())
    del next(tree.iter("stages"))[_STAGES:]
    next(tree.iter("stageNum")).text = str(_STAGES)
    return Cascade(io.BytesIO(ElementTree.tostring(tree.getroot())))


def guesses(gray: Image.Image, smallest: float) -> list[Pose]:
    """Its boxes that are at least this share of the picture's longer side."""
    scale = min(2, _WINDOW / (smallest * max(gray.size)))
    size = round(gray.width * scale), round(gray.height * scale)
    largest = min(min(size) + 2 * _BORDER, max(size))
    if largest <= _WINDOW:
        return []
    small = gray.resize(size, Image.Resampling.BILINEAR, reducing_gap=2)
    pixels = np.pad(np.asarray(small), _BORDER, mode="edge")
    boxes = _cascade().detect_multi_scale(
        pixels, 1.25, 2, (_WINDOW, _WINDOW), (largest, largest), 1, 0.8
    )
    origin = complex(*pixels.shape[::-1]) / 2 - complex(*gray.size) / 2 * scale
    halves = ((complex(box["c"], box["r"]), box["width"] / 2) for box in boxes)
    return [Pose(at + half * (1 + 1j), half).rescaled(1 / scale, origin) for at, half in halves]
