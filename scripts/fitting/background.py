"""The only faces that shipped parameters are fitted on."""

import csv
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from eigenfaces.arrays import Array
from eigenfaces.core.faces import Cuts
from eigenfaces.core.geometry import STANDARD_FRAME, STANDARD_SIZE, Frame, Pose
from eigenfaces.features.texture import both_views
from eigenfaces.finding.aligner import align, guess_at
from eigenfaces.finding.regions import cut_frame
from eigenfaces.inputs.photos import read

PROTOCOLS = Path(__file__).parent.parent / "protocols"
LFW_SIDE = 250
LFW_POSE = Pose(125 + 125j, 56)  # LFW centers each photo on a detector's box


class Background:
    def __init__(self, data: Path) -> None:
        with (PROTOCOLS / "background.csv").open(encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        self.data, self.files = data, [row["file"] for row in rows]
        self.people = np.unique([row["person"] for row in rows], return_inverse=True)[1]
        self.photos = [read(data / row["file"]).gray for row in rows]

    @cached_property
    def with_mirrors(self) -> list[Image.Image]:
        return self.photos + [ImageOps.mirror(photo) for photo in self.photos]

    @cached_property
    def poses(self) -> list[Pose]:
        """Of `with_mirrors`, by the shipped aligner."""
        faces = [guess_at(photo, LFW_POSE) for photo in self.with_mirrors]
        return [face.pose for face in align(faces)[0]]

    @cached_property
    def faces(self) -> Array:
        """Each photo's aligned face in the standard frame."""
        return self.cut(STANDARD_FRAME, np.arange(len(self.photos)))

    @cached_property
    def patterns(self) -> Array:
        return both_views(Cuts(self.faces))

    def cut(self, frame: Frame, indices: Array) -> Array:
        return np.stack(
            [cut_frame(self.photos[i], self.poses[i], frame, STANDARD_SIZE) for i in indices]
        )

    def padded(self, visible: Frame, indices: Array) -> Array:
        """As `faces`, but from photos that were cropped to about this frame."""
        faces = []
        for i in indices:
            center, unit = self.poses[i]
            box = np.round([center.real, center.imag] * 2 + abs(unit) * np.array(visible))
            pose = self.poses[i].rescaled(1, complex(*box[:2]))
            photo = self.photos[i].crop(tuple(box))
            faces.append(cut_frame(photo, pose, STANDARD_FRAME, STANDARD_SIZE))
        return np.stack(faces)
