"""The loader: it reads photos, has their faces found and cut, and flattens faces into rows."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from eigenfaces.arrays import Array
from eigenfaces.core.errors import PhotoError
from eigenfaces.core.faces import Face
from eigenfaces.core.geometry import Detection
from eigenfaces.core.recipe import Recipe
from eigenfaces.finding.finder import cut, find, has_subject
from eigenfaces.inputs.folders import path_of
from eigenfaces.inputs.photos import Photo, Picture, try_read
from eigenfaces.parallel.batches import BATCH, Progress, each_in_batches, in_groups

_GROUP_PIXELS = 1_000_000  # many crops at once, but only one large photo, which bounds the memory


class Loaded(NamedTuple):
    """What one photo gave."""

    file: str | None
    faces: list[Face]  # the most prominent first
    digest: str = ""
    error: str | None = None
    has_subject: bool = True  # False if its faces are about equally prominent

    def is_subject(self, face: Face) -> bool:
        """Whether the other faces are bystanders of this one."""
        return self.has_subject and face is self.faces[0]

    def first_face(self) -> Face:
        if not self.faces:
            raise PhotoError(f"{self.file or 'The photo'}: {self.error or 'no face found'}.")
        return self.faces[0]


def load_batch(
    photos: Sequence[Photo], recipe: Recipe, pictures: Sequence[Picture | str] | None = None
) -> list[Loaded]:
    """One result a photo. `pictures` are those of `try_read`, if the photos were read already."""
    results: list[Loaded] = []
    for group in in_groups(pictures or map(try_read, photos), _pixels, _GROUP_PIXELS):
        found = find([picture for picture in group if isinstance(picture, Picture)], recipe)
        for picture in group:
            file = path_of(photos[len(results)])
            try:
                if not isinstance(picture, Picture):
                    raise PhotoError(picture)
                detections = next(found)
            except PhotoError as error:
                results.append(Loaded(file, [], error=str(error)))
                continue
            faces = cut_faces(picture, detections, recipe)
            subject = has_subject(detections, picture.full_size)
            results.append(Loaded(file, faces, picture.digest, None, subject))
    return results


def load_all(
    photos: Sequence[Photo], recipe: Recipe, progress: Progress | None = None
) -> Iterator[Loaded]:
    """As `load_batch`, on all cores."""
    return each_in_batches(partial(load_batch, recipe=recipe), photos, BATCH, progress)


def cut_faces(picture: Picture, detections: Sequence[Detection], recipe: Recipe) -> list[Face]:
    faces = [Face(cut(picture, one, recipe), *one) for one in detections]
    if recipe.measurer is None or not faces:
        return faces
    vectors = recipe.measurer.measure(picture, detections)
    return [face._replace(vector=vector) for face, vector in zip(faces, vectors, strict=True)]


def flatten(faces: Array) -> Array:
    """From faces (n, height, width) to rows (n, height * width), each face row by row."""
    return faces.reshape(len(faces), -1)


def _pixels(picture: Picture | str) -> int:
    return math.prod(picture.full_size) if isinstance(picture, Picture) else 0
