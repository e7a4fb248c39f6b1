"""Try a new face network on a few shipped faces, to learn how to feed it and how it scores.

With the wrong range of pixel values a network fails in silence, so each range is tried.
"""

import os
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from PIL import Image

from eigenfaces.arrays import Array, squared_lengths, unit
from eigenfaces.core.geometry import Detection, Pose
from eigenfaces.features.network import (
    PIXEL_RANGES,
    USUAL_FRAME,
    Network,
    Pixels,
    checksum_of,
    cut_for_network,
    opened,
)
from eigenfaces.finding.regions import cut_frame
from eigenfaces.inputs.photos import Picture
from eigenfaces.parallel.batches import BATCH, in_batches
from eigenfaces.parameters import FOLDER

SHEET = FOLDER / "trial_faces.png"  # a row a person, in the usual frame
SIDE = 112
_FIRST_FACES = np.s_[:8, :2]  # people and photos that are enough to choose the range
# Standard deviations between the cosines of one person and of strangers. Plain pixels reach about
# 2, and so do networks for other things than faces. Face networks reach 5 or more.
_LEAST_SEPARATION = 3.0
_COMMON_PART = 0.3  # a mean cosine of strangers above this is an offset of all vectors


class FaceNetwork(NamedTuple):
    """What a model keeps of its network: enough to know the file again, and to refit without it."""

    path: str
    checksum: str  # SHA-256
    pixels: Pixels
    center: tuple[float, ...]  # taken off each unit vector; all zero for most networks
    spread: float  # the root mean square of strangers' cosines in the trial

    def measure(self, picture: Picture, detections: Sequence[Detection]) -> Array:
        """Unit rows (faces, length)."""
        network = self.opened()
        faces = [cut_for_network(picture, one, network.size, network.frame) for one in detections]
        vectors = unit(network.vectors(np.stack(faces), self.pixels))
        return unit(vectors - np.array(self.center, np.float32))

    def opened(self) -> Network:
        return opened(self.path, self.checksum)


def tried(path: str | os.PathLike[str]) -> FaceNetwork:
    """Raises a ModelError for a file that is no face network."""
    return _tried(os.path.abspath(path), checksum_of(os.fspath(path)))


@lru_cache(maxsize=2)
def _tried(path: str, checksum: str) -> FaceNetwork:
    network = opened(path, checksum)
    faces = _faces(network)

    def rows_of(some: Array, pixels: Pixels) -> Array:
        flat, work = some.reshape(-1, *some.shape[2:]), partial(network.vectors, pixels=pixels)
        vectors = np.concatenate(list(in_batches(work, flat, BATCH)))
        return unit(vectors.astype(np.float64)).reshape(*some.shape[:2], -1)

    def separation_with(pixels: Pixels) -> float:
        rows = rows_of(faces[_FIRST_FACES], pixels)
        # A network for -1 to 1 does nearly as well on 0 to 1, so that rare range must win clearly.
        return _separation(rows) * (0.8 if pixels == "0 to 1" else 1)

    pixels = max(PIXEL_RANGES, key=separation_with)
    rows = rows_of(faces, pixels)
    if _separation(rows) < _LEAST_SEPARATION:
        raise network.refusal("it cannot tell the people of our trial photos apart")
    center, common = rows.mean(axis=(0, 1)), _cosines(rows)[1].mean()
    # Only the part of the mean that is no accident of so few people.
    center *= common / squared_lengths(center) if common > _COMMON_PART else 0
    strangers = _cosines(unit(rows - center))[1]
    spread = round(float(np.sqrt(np.mean(strangers**2))), 4)
    return FaceNetwork(path, checksum, pixels, tuple(center.round(6).tolist()), spread)


def _faces(network: Network) -> Array:
    """Shaped (people, photos, height, width), as this network takes them."""
    with Image.open(SHEET) as sheet:
        tiles = np.asarray(sheet).reshape(-1, SIDE, sheet.width // SIDE, SIDE).swapaxes(1, 2)
    scale = SIDE / USUAL_FRAME.height
    pose = Pose(-scale * complex(USUAL_FRAME.left, USUAL_FRAME.top), scale)
    return np.array(
        [
            [cut_frame(Image.fromarray(t), pose, network.frame, network.size) for t in own]
            for own in tiles
        ]
    )


def _cosines(rows: Array) -> tuple[Array, Array]:
    """Of unit rows (people, photos, length): those within people, and those of strangers."""
    flat, people = rows.reshape(-1, rows.shape[2]), np.repeat(np.arange(len(rows)), rows.shape[1])
    first, second = np.triu_indices(len(flat), 1)
    cosines, same = (flat @ flat.T)[first, second], people[first] == people[second]
    return cosines[same], cosines[~same]


def _separation(rows: Array) -> float:
    own, strangers = _cosines(rows)
    return float((own.mean() - strangers.mean()) / (strangers.std() + 1e-9))
