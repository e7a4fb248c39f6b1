"""The pictures that the app shows, and the face inside a box that a user drew."""

import io
import math

from PIL import Image

from eigenfaces.core.errors import OptionError, PhotoError
from eigenfaces.core.faces import Face
from eigenfaces.core.geometry import Box, Size
from eigenfaces.core.options import LEAST_MIN_FACE
from eigenfaces.finding.finder import in_box
from eigenfaces.inputs.photos import read, read_color
from eigenfaces.loader import cut_faces
from eigenfaces.report.thumbnails import face_thumbnails
from eigenfaces.reviewing.collection import Collection
from eigenfaces.storage import index


def thumbnail(collection: Collection, face: int) -> bytes:
    """In color and kept in the index, or else the gray crop if the photo is not to be had."""
    with index.opened(collection.index) as stored:
        if row := stored.db.execute(
            "SELECT jpeg FROM thumbnails WHERE face = ?", (face,)
        ).fetchone():
            return bytes(row[0])
        crops = stored.faces("id = ?", face, collection.recipe)
    digest, box = collection.spots[face]
    try:
        if box is None or digest not in collection.photo_of:
            raise PhotoError("it is not among the photos under review")
        (picture,) = face_thumbnails(collection.photos[collection.photo_of[digest]][0], [box])
    except PhotoError:
        return _jpeg(Image.fromarray((crops[0] if crops else collection.held[face]).pixels))
    jpeg = _jpeg(picture)
    with collection.lock, index.opened(collection.index) as stored:  # answers then wait their turn
        stored.db.execute("PRAGMA synchronous = NORMAL")
        stored.db.execute(
            "REPLACE INTO thumbnails SELECT id, ? FROM faces WHERE id = ?", (jpeg, face)
        )
    return jpeg


def whole_photo(collection: Collection, number: int) -> tuple[bytes, Size]:
    """Upright, reduced and without metadata, with its full size."""
    picture, full_size = read_color(collection.photos[number][0], reduced=True)
    picture.thumbnail((1600, 1600))
    return _jpeg(picture), full_size


def drawn_face(collection: Collection, number: int, shares: object) -> Face:
    """`shares` are the box's left, top, right and bottom, each from 0 to 1."""
    path, digest = collection.photos[number]
    if not (
        isinstance(shares, list)
        and len(shares) == 4
        and all(type(share) in (int, float) and 0 <= share <= 1 for share in shares)
    ):
        raise OptionError("A box needs four numbers from 0 to 1")
    picture = read(path)
    if picture.digest != digest:
        raise PhotoError("This photo has changed. Start the review again.")
    left, top, right, bottom = map(
        math.floor, (s * side for s, side in zip(shares, picture.full_size * 2, strict=True))
    )
    box: Box = left, top, right - left, bottom - top
    if min(box[2:]) < LEAST_MIN_FACE:
        raise OptionError("That box is too small to hold a face")
    return cut_faces(picture, [in_box(picture, box)], collection.recipe)[0]


def _jpeg(picture: Image.Image) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, "JPEG", quality=85)
    return buffer.getvalue()
