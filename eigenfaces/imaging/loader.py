"""The one path from photos to faces, shared by training, enrolling and identifying."""

import zlib
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from eigenfaces.core.errors import PhotoError
from eigenfaces.core.parallel import Progress, in_batches
from eigenfaces.core.recipe import Recipe
from eigenfaces.imaging.files import path_of
from eigenfaces.imaging.locate import Face, locate
from eigenfaces.imaging.read import Photo, Picture, read

BATCH = 50


class Loaded(NamedTuple):
    file: str | None
    faces: list[Face]  # the most prominent first
    digest: str = ""
    error: str | None = None

    def first_face(self) -> Face:
        if not self.faces:
            raise PhotoError(f"{self.file or 'The photo'}: {self.error or 'no face found'}.")
        return self.faces[0]


def load_batch(
    photos: Sequence[Photo], recipe: Recipe, pictures: Sequence[Picture | str] | None = None
) -> list[Loaded]:
    """`pictures` are the results of `try_read`, if the photos were read already."""
    pictures = pictures or [try_read(photo) for photo in photos]
    faces = iter(locate([picture for picture in pictures if isinstance(picture, Picture)], recipe))
    return [
        Loaded(path_of(photo), next(faces), _digest(picture))
        if isinstance(picture, Picture)
        else Loaded(path_of(photo), [], error=picture)
        for photo, picture in zip(photos, pictures, strict=True)
    ]


def load_all(
    photos: Sequence[Photo], recipe: Recipe, progress: Progress | None = None
) -> Iterator[Loaded]:
    for batch in in_batches(partial(load_batch, recipe=recipe), photos, BATCH, progress):
        yield from batch


def try_read(photo: Photo | Picture) -> Picture | str:
    """The picture, or why there is none."""
    try:
        return photo if isinstance(photo, Picture) else read(photo)
    except PhotoError as error:
        return str(error)


def _digest(picture: Picture) -> str:
    pixels = picture.gray.tobytes()
    return f"{zlib.crc32(pixels):08x}{zlib.adler32(pixels):08x}"
