"""The page on which a reader confirms or corrects names."""

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PIL import Image

from eigenfaces.core.faces import FaceSet
from eigenfaces.core.results import Match
from eigenfaces.inputs.photos import read_color
from eigenfaces.parallel.batches import Progress, in_batches
from eigenfaces.report.pages import data_url, write_page

CANDIDATES = 3
_THUMBNAIL = 150


def write_review(
    path: Path,
    photos: Sequence[list[Match]],
    gallery: FaceSet,
    rate: float,
    progress: Progress | None = None,
) -> None:
    """`photos` has the rows of each photo, with up to CANDIDATES candidates each."""
    with_faces = [rows for rows in photos if rows[0].box is not None]
    cards = [card for batch in in_batches(_cards, with_faces, 20, progress) for card in batch]
    cards.sort(key=lambda card: _certainty(card[0], rate))
    index = {(entry.person, entry.photo): number for number, entry in enumerate(gallery.entries)}
    faces: list[dict[str, Any]] = [
        {
            "file": os.path.abspath(match.file or ""),
            "shown": match.file,
            "face": match.face,
            "box": match.box,
            "status": match.status,
            "picture": picture,
            "candidates": [
                (other.person, other.distance, index[other.person, other.nearest_photo])
                for other in match.candidates[:CANDIDATES]
            ],
        }
        for match, picture in cards
    ]
    used = {number for face in faces for _, _, number in face["candidates"]}
    pictures = {number: data_url(Image.fromarray(gallery.pixels[number])) for number in used}
    data = {"faces": faces, "gallery": pictures, "people": gallery.people}
    without = [rows[0] for rows in photos if rows[0].box is None]
    write_page(path, "review.html", data=data, without=without)


def _cards(photos: Sequence[list[Match]]) -> list[tuple[Match, str]]:
    cards = []
    for rows in photos:
        picture, full_size = read_color(rows[0].file or "", reduced=True)
        scale = picture.width / full_size[0]
        for match in rows:
            x, y, width, height = (value * scale for value in match.box or ())
            margin = 0.15 * width  # hair and ears help a reader
            left, top = max(0, x - margin), max(0, y - 2 * margin)
            right = min(picture.width, x + width + margin)
            face = picture.crop((left, top, right, min(picture.height, y + height + margin)))
            face.thumbnail((_THUMBNAIL, _THUMBNAIL))
            cards.append((match, data_url(face)))
    return cards


def _certainty(match: Match, rate: float) -> tuple[float, float]:
    """Low near the threshold on either side, and for a match with a close runner-up."""
    certainty = abs(math.log((match.false_match_rate or 1) / rate))
    first, *others = (other.distance for other in match.candidates)
    if match.person is not None and others:
        certainty *= min(1, (others[0] - first) / (0.1 * first + 1e-9))
    return certainty, first if match.person is None else -first
