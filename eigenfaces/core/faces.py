"""Faces as they are cut from photos, and the labeled faces that a model is fitted from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from eigenfaces.arrays import Array
from eigenfaces.core.geometry import SAME_PLACE, STANDARD_FRAME, Box, Frame, Pose, overlap

Place = tuple[str, Box | None]  # a photo's digest, and a face's box in it


def row_digest(digest: str) -> str:
    """A photo's digest as rows show it. The dash keeps a spreadsheet from reading a number."""
    return f"{digest[:8]}-{digest[8:]}"


class Face(NamedTuple):
    """One face of a photo. The box and pose are those of its Detection."""

    pixels: Array  # (height, width) of the recipe's size, uint8
    box: Box
    pose: Pose | None
    vector: Array | None = None  # from a face network, if one is in use


class Entry(NamedTuple):
    """One face of a gallery: who it is, and where it can be cut again."""

    person: str
    photo: str
    digest: str  # of the photo's pixels, so it survives a move or a copy
    added_later: bool = False  # named after training, so that a training source may lack it
    box: Box | None = None  # None for a face from a model of format 1
    pose: Pose | None = None

    def may_be_at(self, box: Box | None) -> bool:
        """Whether this is the face at that box of its photo. Without a box, any face may be."""
        return not (self.box and box) or overlap(self.box, box) > SAME_PLACE


class LabeledFace(NamedTuple):
    entry: Entry
    pixels: Array  # (height, width), uint8
    vector: Array | None = None


@dataclass(frozen=True, eq=False)
class Cuts:
    """Cut faces, as a describer takes them."""

    pixels: Array  # (faces, height, width), uint8
    frame: Frame = STANDARD_FRAME  # the part of a face that they show
    vectors: Array | None = None  # (faces, length), from a face network

    @classmethod
    def of(cls, faces: Sequence[Face | LabeledFace], frame: Frame) -> "Cuts":
        return cls(np.stack([face.pixels for face in faces]), frame, _vectors_of(faces))

    def __getitem__(self, index: slice | Array) -> "Cuts":
        return Cuts(
            self.pixels[index], self.frame, None if self.vectors is None else self.vectors[index]
        )

    def __len__(self) -> int:
        return len(self.pixels)


@dataclass(frozen=True, eq=False)
class FaceSet:
    entries: tuple[Entry, ...]
    pixels: Array  # (faces, height, width), uint8
    vectors: Array | None = None  # (faces, length), from a face network

    @classmethod
    def of(cls, faces: Iterable[LabeledFace]) -> "FaceSet":
        """Sort by person and content, so that a model never depends on the order of files."""
        ordered = sorted(faces, key=lambda face: _sort_key(face.entry))
        return cls(
            tuple(f.entry for f in ordered),
            np.stack([f.pixels for f in ordered]),
            _vectors_of(ordered),
        )

    def cuts(self, frame: Frame) -> Cuts:
        return Cuts(self.pixels, frame, self.vectors)

    def items(self) -> list[LabeledFace]:
        vectors = [None] * len(self) if self.vectors is None else self.vectors
        return list(map(LabeledFace, self.entries, self.pixels, vectors))

    @cached_property
    def people(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(entry.person for entry in self.entries))

    @cached_property
    def labels(self) -> Array:
        """Each face's index into `people`, in rising order."""
        number = {person: index for index, person in enumerate(self.people)}
        return np.array([number[entry.person] for entry in self.entries])

    @cached_property
    def by_digest(self) -> dict[str, list[int]]:
        """The indices of each photo's faces."""
        indices: dict[str, list[int]] = {}
        for index, entry in enumerate(self.entries):
            indices.setdefault(entry.digest, []).append(index)
        return indices

    def __len__(self) -> int:
        return len(self.entries)


def _vectors_of(faces: Sequence[Face | LabeledFace]) -> Array | None:
    vectors = [face.vector for face in faces if face.vector is not None]
    return np.stack(vectors) if vectors else None


def _sort_key(entry: Entry) -> tuple[str, str, str, tuple[int, ...]]:
    return entry.person, entry.digest, entry.photo, entry.box or ()
