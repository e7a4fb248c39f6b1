"""Upright copies of photos, with boxes and names."""

import os
import zlib
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PIL import ImageDraw, ImageFont

from eigenfaces.core.results import Match
from eigenfaces.inputs.folder_names import free_names
from eigenfaces.inputs.folders import ANNOTATION_MARK, has_mark
from eigenfaces.inputs.photos import read_color
from eigenfaces.report.fonts import drawable
from eigenfaces.report.outputs import Output
from eigenfaces.report.pictures import encoded

_NAMED, _UNKNOWN = "#0a7d38", "#b34700"


class Annotated(NamedTuple):
    """A finished copy. Any worker can draw one, but a single writer has to find it a free name."""

    name: str
    mark: str  # its comment, which tells of which photo it is
    data: bytes

    def save_in(self, folder: Path) -> None:
        """It replaces only an earlier annotated copy of the same photo."""
        is_ours = partial(has_mark, marks=[self.mark])
        free = (p for p in free_names(folder, self.name) if not os.path.lexists(p) or is_ours(p))
        Output(next(free), is_ours).write(self.data)


def annotated(photo: str, matches: Sequence[Match]) -> Annotated:
    picture, _ = read_color(photo)
    draw = ImageDraw.Draw(picture)
    for match in matches:
        if match.box is not None:
            x, y, width, height = match.box
            color = _UNKNOWN if match.person is None else _NAMED
            edge = max(1, width // 60, max(picture.size) // 600)
            draw.rectangle((x, y, x + width - 1, y + height - 1), outline=color, width=edge)
            text, font_file = drawable(match.person or "unknown")
            font = ImageFont.truetype(font_file, max(11, width // 8, max(picture.size) // 70))
            wide, tall = font.getlength(text) + font.size / 2, 1.4 * font.size
            left, top = max(0, min(x, picture.width - wide)), min(y + height, picture.height - tall)
            draw.rectangle((left, top, left + wide, top + tall), color)
            draw.text((left + font.size / 4, top + tall / 2), text, "white", font, anchor="lm")

    mark = f"{ANNOTATION_MARK} {zlib.crc32(os.fsencode(os.path.abspath(photo))):08x}"
    name = Path(photo).name
    if Path(name).suffix.lower() not in (".jpg", ".jpeg", ".png"):
        name = Path(name).stem + (".jpg" if max(picture.size) > 1000 else ".png")
    data = encoded(picture, Path(name).suffix, mark, quality=90, compress_level=1)
    return Annotated(name, mark, data)
