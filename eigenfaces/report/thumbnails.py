"""Small color pictures of faces, for the review app and the report."""

from collections.abc import Sequence

from PIL import Image

from eigenfaces.core.geometry import Box
from eigenfaces.inputs.photos import read_color

_SIDE = 176  # pixels
_MARGIN = 1.35  # hair and ears help a reader


def face_thumbnails(photo: str, boxes: Sequence[Box]) -> list[Image.Image]:
    """The photo is read once. Small faces are taken from its full pixels."""
    picture, full_size = read_color(photo, reduced=True)
    if (
        picture.size != full_size
        and min(box[2] for box in boxes) * picture.width < _SIDE / 3 * full_size[0]
    ):
        picture, _ = read_color(photo)
    scale, thumbnails = picture.width / full_size[0], []
    for x, y, width, height in ([value * scale for value in box] for box in boxes):
        reach = _MARGIN * max(width, height) / 2
        x, y = x + width / 2, y + height / 2 - 0.05 * height
        edges = (
            max(0, x - reach),
            max(0, y - reach),
            min(picture.width, x + reach),
            min(picture.height, y + reach),
        )
        face = picture.crop(edges)
        face.thumbnail((_SIDE, _SIDE))
        thumbnails.append(face)
    return thumbnails
