"""Labeled faces: all that a model is fitted from."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from eigenfaces.core.arrays import Array


class Entry(NamedTuple):
    """Who a face is and where it came from."""

    person: str
    photo: str
    digest: str  # of the photo's pixels, so it survives a rename
    enrolled: bool = False  # added after training


@dataclass(frozen=True, eq=False)
class FaceSet:
    entries: tuple[Entry, ...]
    pixels: Array  # (faces, height, width), uint8

    @classmethod
    def of(cls, faces: Iterable[tuple[Entry, Array]]) -> "FaceSet":
        """Sort by person and content, so that a model never depends on the order of files."""
        ordered = sorted(faces, key=lambda face: (face[0].person, face[0].digest, face[0].photo))
        return cls(tuple(entry for entry, _ in ordered), np.stack([face for _, face in ordered]))

    def items(self) -> list[tuple[Entry, Array]]:
        return list(zip(self.entries, self.pixels, strict=True))

    @cached_property
    def people(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(entry.person for entry in self.entries))

    @cached_property
    def labels(self) -> Array:
        """Each face's index into `people`, in rising order."""
        number = {person: index for index, person in enumerate(self.people)}
        return np.array([number[entry.person] for entry in self.entries])

    def __len__(self) -> int:
        return len(self.entries)
