"""Guess where faces are, with scikit-image's cascade."""

import cmath
import io
import math
import threading
from functools import cache
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from eigenfaces.core.geometry import Pose
from eigenfaces.finding.aligner import Guess, align
from eigenfaces.finding.checks import face_odds
from eigenfaces.finding.regions import Region

# The last 9 of the cascade's 20 stages reject many tilted faces. The face check does their job.
_STAGES = 11
_SCREENING = (((0, 1), -10.0), ((2,), -4.0))  # stages of the aligner, and the log odds to go on
_WINDOW = 24  # the cascade's smallest window, in pixels
_GROWTH = 1.25  # from one window size to the next
_BORDER = 4  # pixels added around the copy, for faces that touch the edge
_loading = threading.Lock()


class Search(NamedTuple):
    """One pass of the cascade. Face sizes are shares of the photo's longer side."""

    smallest: float
    largest: float
    step: int  # 1 tries every position, 2 a quarter of them
    tilt: float = 0  # degrees


@cache
def _cascade() -> Any:
    from xml.etree import ElementTree

    from skimage.data import lbp_frontal_face_cascade_filename
    from skimage.feature import Cascade

    tree = ElementTree.parse(lbp_frontal_face_cascade_filename())  # it ships in the wheel
    del next(tree.iter("stages"))[_STAGES:]
    next(tree.iter("stageNum")).text = str(_STAGES)
    return Cascade(io.BytesIO(ElementTree.tostring(tree.getroot())))


def guesses(gray: Image.Image, search: Search, screen: bool = True) -> list[Pose]:
    """Run one pass on a copy in which the smallest face sought just fills the window.

    With `screen`, boxes are aligned on that copy, which is cheap, and hopeless ones are dropped.
    """
    scale = min(2, _WINDOW / (search.smallest * max(gray.size)))
    size = round(gray.width * scale), round(gray.height * scale)
    if min(size) + 2 * _BORDER <= _WINDOW or min(size) == 0:
        return []
    small = gray.resize(size, Image.Resampling.BILINEAR, reducing_gap=2)
    if search.tilt:
        small = small.rotate(search.tilt, Image.Resampling.BILINEAR, expand=True)
    pixels = np.pad(np.asarray(small), _BORDER, mode="edge")
    largest = min(*pixels.shape, round(search.largest * max(size)))
    if largest <= _WINDOW:
        return []
    with _loading:
        cascade = _cascade()
    boxes = cascade.detect_multi_scale(
        pixels,
        _GROWTH,
        search.step,
        (_WINDOW, _WINDOW),
        (largest, largest),
        min_neighbor_number=1,
        intersection_score_threshold=0.8,
    )
    copy = Image.fromarray(pixels)
    views = [Guess(_pose(box), Region(copy)) for box in boxes]
    for stages, hopeless in _SCREENING if screen else ():
        if views:
            views, seen = align(views, stages)
            views = list(compress(views, face_odds(seen) > hopeless))
    turn = cmath.rect(1 / scale, math.radians(search.tilt))
    origin = complex(*copy.size) / 2 - complex(*gray.size) / 2 / turn
    return [view.pose.rescaled(turn, origin) for view in views]


def _pose(box: dict[str, int]) -> Pose:
    half = box["width"] / 2
    return Pose(complex(box["c"] + half, box["r"] + half), half)
