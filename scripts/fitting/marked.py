"""The pictures that the detector is fitted on, with the pose of every marked face."""

import csv
import math
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
import skimage.data
from PIL import Image

from eigenfaces.core.geometry import Pose
from eigenfaces.finding.aligner import guess_at
from eigenfaces.finding.checks import align_and_judge
from eigenfaces.finding.pyramid import Pyramid
from eigenfaces.inputs.photos import read
from fitting.background import PROTOCOLS, Background
from fitting.checks import SCENES

# From the circle with the area of an FDDB ellipse to the aligner's pose: the median step.
_ELLIPSE_TO_POSE = (0, 0.128, -0.119, 0)


class Mark(NamedTuple):
    pose: Pose
    exact: bool  # whether the aligner found it. Otherwise it is rough, and its tilt is unknown


class Marked(NamedTuple):
    pyramid: Pyramid
    marks: list[Mark]
    complete: bool  # whether all its faces are marked, so that the rest can serve as no face


def object_pictures(data: Path, held_out: bool) -> list[Path]:
    """Every fourth kind of object is kept from fitting, for the benchmark."""
    kinds = sorted(data.glob("objects/*/"))
    chosen = (kind for number, kind in enumerate(kinds) if (number % 4 == 3) == held_out)
    return [file for kind in chosen for file in sorted(kind.glob("*.jpg"))]


def marked_pictures(background: Background) -> list[Marked]:
    """FDDB's `train` rows, the background photos, and pictures without people."""
    ellipses = defaultdict(list)
    with (PROTOCOLS / "finding.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if row["role"] == "train":
                ellipses[row["file"]].append([float(row[k]) for k in ("x", "y", "width", "height")])
    pictures = []
    for name, own in ellipses.items():
        gray = read(background.data / name).gray
        pictures.append(Marked(Pyramid(gray), [_mark(gray, *ellipse) for ellipse in own], True))
    for photo, pose in zip(background.photos, background.poses, strict=False):
        pictures.append(Marked(Pyramid(photo), [Mark(pose, True)], False))
    scenes = [Path(skimage.data.data_dir, name) for name in SCENES.split()]
    empty = [Marked(Pyramid(read(file).gray), [], True) for file in scenes] * 5
    for file in object_pictures(background.data, held_out=False):
        empty.append(Marked(Pyramid(read(file).gray), [], True))
    return pictures + empty


def _mark(gray: Image.Image, x: float, y: float, width: float, height: float) -> Mark:
    """The aligner's pose from the best of three tilts, if it is sure and stays by the ellipse."""
    rough = Pose(complex(x, y), math.sqrt(width * height) / 2).moved(_ELLIPSE_TO_POSE)
    if width < 24:
        return Mark(rough, False)
    guesses = [guess_at(gray, rough.moved((0, 0, 0, t))) for t in (-0.35, 0, 0.35)]
    best, odds = max(align_and_judge(guesses, (0, 0, 1, 2)), key=lambda aligned: aligned.odds)
    near = np.all(np.abs(rough.step_to(best.pose)) < [0.4, 0.35, 0.25, 0.9])
    return Mark(best.pose, True) if near and odds > 3 else Mark(rough, False)
