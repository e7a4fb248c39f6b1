"""The one rule for what in a folder is a photo."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from PIL import Image

from eigenfaces.arrays import Array
from eigenfaces.core.errors import SourceError
from eigenfaces.inputs.formats import HEAD_BYTES, RAW_ENDING, VIDEO_ENDING, format_of
from eigenfaces.inputs.photos import Photo

PathLike = str | os.PathLike[str]

# A file with one of these endings is meant as a photo, so failing to read it is reported.
PHOTO_ENDING = re.compile(r"\.(jpe?g|jfif|png|p[bgpn]m|gif|bmp|tiff?|webp|avif|hei[cf])$", re.I)
# The sheet of faces that `cluster` puts in a group's folder. It is no photo.
SHEET_NAME = re.compile(r"_faces-[0-9a-f]{8}( \(\d+\)| copy)?\.png$")
FIGURE_MARK = "eigenfaces figure"  # the comment of each chart and picture that we draw
ANNOTATION_MARK = "eigenfaces annotation"  # starts the comment of each annotated copy
_CLUTTER = re.compile(
    r"""\..*  # hidden
      | @eaDir | @tmp | @sharebin | \#recycle | \#snapshot | SYNO(PHOTO|FILE)_THUMB.*  # Synology
      | @Recycle | @Recently-Snapshot | @Transcode | @__thumb  # QNAP
      | ~snapshot | lost\+found | __MACOSX | Network\ Trash\ Folder | Temporary\ Items
      | \$RECYCLE\.BIN | RECYCLER | System\ Volume\ Information | FOUND\.\d{3}  # Windows
      | .*\.lrdata | .*\.thm  # Lightroom's previews, and a camera's thumbnail of a video""",
    re.I | re.X | re.S,
)


class Listing(NamedTuple):
    """What a look into folders found."""

    photos: list[Photo]
    passed_over: list[str]  # raw files and videos

    @property
    def files(self) -> list[str]:
        """The photos that have a path."""
        return [path for photo in self.photos if (path := path_of(photo))]

    @property
    def notices(self) -> tuple[str, ...]:
        if not self.passed_over:
            return ()
        raw = sum(bool(RAW_ENDING.search(path)) for path in self.passed_over)
        kinds = (raw, "raw file"), (len(self.passed_over) - raw, "video")
        counts = " and ".join(f"{n} {kind}{'s' * (n > 1)}" for n, kind in kinds if n)
        return (f"Passed over {counts}, such as {self.passed_over[0]}. Only photos are read.",)


def listing(photos: Photo | Iterable[Photo], hidden: tuple[str, ...] = ()) -> Listing:
    """One photo or several, with each folder replaced by the photos below it, in natural order.

    Folders whose name starts with one of `hidden` are passed over, as all clutter is.
    """
    single = isinstance(photos, str | os.PathLike | Image.Image) or _is_one_array(photos)
    given: Iterable[Photo] = [photos] if single else photos  # type: ignore[list-item, assignment]
    found = Listing([], [])
    for photo in given:
        if not ((folder := path_of(photo)) and os.path.isdir(folder)):
            found.photos.append(photo)
            continue
        try:
            for file in _files_below(folder, hidden, frozenset([os.path.realpath(folder)])):
                if RAW_ENDING.search(file) or VIDEO_ENDING.search(file):
                    found.passed_over.append(file)
                elif is_photo(file):
                    found.photos.append(file)
        except OSError as error:
            raise SourceError(f"Cannot list {error.filename}: {error.strerror}.") from error
    return found


def expand(photos: Photo | Iterable[Photo]) -> list[Photo]:
    """The photos of `listing`."""
    return listing(photos).photos


def start_of(path: PathLike, length: int = 1000) -> bytes:
    """The first bytes of a file, which is where a photo or one of our outputs can be told."""
    with open(path, "rb") as file:
        return file.read(length)


def is_photo(path: str) -> bool:
    """By its ending, or else by its first bytes."""
    if PHOTO_ENDING.search(path):
        return True
    if path.endswith(".xmp"):
        return False
    try:
        return format_of(start_of(path, HEAD_BYTES)) is not None
    except OSError:
        return False


def has_mark(path: PathLike, marks: Iterable[str] = (FIGURE_MARK,)) -> bool:
    """Whether a picture has one of these comments, which PNG and JPEG put in their first bytes."""
    if os.path.isfile(path):
        with suppress(OSError):
            head = start_of(path, 256)
            return any(mark.encode() in head for mark in marks)
    return False


def is_annotated(path: str) -> bool:
    """Whether it is a copy with boxes and names that `identify` drew."""
    return has_mark(path, [ANNOTATION_MARK])


def is_clutter(name: str) -> bool:
    """Whether a system or a file server keeps its thumbnails, bin or backups under this name."""
    return bool(_CLUTTER.fullmatch(name) or SHEET_NAME.match(name))


def sidecars_of(photo: str) -> list[str]:
    """The XMP files that a photo has: photo.jpg.xmp, and then Lightroom's photo.xmp."""
    names = dict.fromkeys([f"{photo}.xmp", f"{os.path.splitext(photo)[0]}.xmp"])
    return list(filter(os.path.isfile, names))


def natural(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts s2 before s10."""
    parts = re.split(r"([0-9]{1,30})", name)
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def path_of(photo: object) -> str | None:
    return os.fspath(photo) if isinstance(photo, str | os.PathLike) else None


def _files_below(folder: str, hidden: tuple[str, ...], above: frozenset[str]) -> Iterator[str]:
    """`above` has the real paths of the folders on the way here, which a link must not reenter."""
    with os.scandir(folder) as contents:
        entries = sorted(contents, key=lambda entry: natural(entry.name))
    for entry in entries:
        if is_clutter(entry.name):
            continue
        if entry.is_symlink() and not os.path.exists(entry):  # broken, or a loop
            yield entry.path
        elif entry.is_dir():
            real = os.path.realpath(entry)
            if not entry.name.startswith(hidden) and real not in above:
                yield from _files_below(entry.path, hidden, above | {real})
        elif entry.is_file():
            yield entry.path


def _is_one_array(photos: Array | object) -> bool:
    """As opposed to a stack of photos."""
    shape = getattr(photos, "shape", None)
    return shape is not None and (len(shape) < 3 or (len(shape) == 3 and shape[2] <= 4))
