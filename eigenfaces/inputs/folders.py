"""Find the photos in folders."""

import os
import re
from collections.abc import Collection, Iterable, Iterator

from PIL import Image

from eigenfaces.arrays import Array
from eigenfaces.core.errors import SourceError
from eigenfaces.inputs.photos import HEAD_BYTES, Photo, format_of

PathLike = str | os.PathLike[str]

# A file with one of these endings is meant as a photo, so failing to read it is reported.
PHOTO_ENDING = re.compile(r"\.(jpe?g|jfif|png|p[bgpn]m|gif|bmp|tiff?|webp|avif|hei[cf])$", re.I)
# The sheet of faces that `cluster` puts in a group's folder. It is no photo.
SHEET_NAME = re.compile(r"_faces-[0-9a-f]{8}( \(\d+\)| copy)?\.png$")


def sidecars_of(photo: str) -> list[str]:
    """The XMP files that a photo has: photo.jpg.xmp, and then Lightroom's photo.xmp."""
    names = dict.fromkeys([f"{photo}.xmp", f"{os.path.splitext(photo)[0]}.xmp"])
    return list(filter(os.path.isfile, names))


def is_photo(path: str) -> bool:
    if PHOTO_ENDING.search(path):
        return True
    if path.endswith(".xmp"):
        return False
    try:
        with open(path, "rb") as file:
            return format_of(file.read(HEAD_BYTES)) is not None
    except OSError:
        return False


def walk(folder: str, hidden: tuple[str, ...] = (".",), skip: Collection[str] = ()) -> list[str]:
    """The photos below a folder, in natural order.

    Folders whose name starts with one of `hidden`, and the folders in `skip`, are passed over.
    """

    def below(path: str, closed: frozenset[str]) -> Iterator[str]:
        with os.scandir(path) as listing:
            entries = sorted(listing, key=lambda entry: natural(entry.name))
        for entry in entries:
            if entry.name.startswith(".") or SHEET_NAME.match(entry.name):
                continue
            if entry.is_symlink() and not os.path.exists(entry):  # broken, or a loop
                yield from [entry.path] if PHOTO_ENDING.search(entry.name) else []
            elif entry.is_dir():
                real = os.path.realpath(entry)
                if not entry.name.startswith(hidden) and real not in closed:
                    yield from below(entry.path, closed | {real})
            elif entry.is_file() and is_photo(entry.path):
                yield entry.path

    try:
        return list(below(folder, frozenset(map(os.path.realpath, [folder, *skip]))))
    except OSError as error:
        raise SourceError(f"Cannot list {error.filename}: {error.strerror}.") from error


def natural(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts s2 before s10."""
    parts = re.split(r"([0-9]{1,30})", name)
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def expand(photos: Photo | Iterable[Photo], skip: Collection[str] = ()) -> list[Photo]:
    """One photo or several, with each folder replaced by the photos in it."""
    single = isinstance(photos, str | os.PathLike | Image.Image) or _is_one_array(photos)
    expanded: list[Photo] = []
    for photo in [photos] if single else photos:  # type: ignore[union-attr]
        path = path_of(photo)
        expanded += walk(path, skip=skip) if path and os.path.isdir(path) else [photo]  # type: ignore[list-item]
    return expanded


def path_of(photo: object) -> str | None:
    return os.fspath(photo) if isinstance(photo, str | os.PathLike) else None


def _is_one_array(photos: Array | object) -> bool:
    """As opposed to a stack of photos."""
    shape = getattr(photos, "shape", None)
    return shape is not None and (len(shape) < 3 or (len(shape) == 3 and shape[2] <= 4))
