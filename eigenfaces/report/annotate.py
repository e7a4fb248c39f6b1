"""Upright copies of photos, with boxes and names."""

import os
import zlib
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from PIL import ImageDraw, ImageFont

from eigenfaces.core.results import Match
from eigenfaces.inputs.photos import read_color
from eigenfaces.report.folder_names import free_names
from eigenfaces.report.fonts import drawable
from eigenfaces.report.outputs import Output
from eigenfaces.report.pictures import has_mark, save_picture

_MARK = "eigenfaces annotation"
_NAMED, _UNKNOWN = "#0a7d38", "#b34700"


def annotate(folder: Path, photo: str, matches: Sequence[Match]) -> Path:
    """Write the copy. It replaces only an earlier annotated copy of the same photo."""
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

    mark = f"{_MARK} {zlib.crc32(os.fsencode(os.path.abspath(photo))):08x}"
    name = Path(photo).name
    if Path(name).suffix.lower() not in (".jpg", ".jpeg", ".png"):
        name = Path(name).stem + (".jpg" if max(picture.size) > 1000 else ".png")
    free = (p for p in free_names(folder, name) if not os.path.lexists(p) or has_mark(p, mark))
    target = Output(next(free), partial(has_mark, mark=mark))
    save_picture(target, picture, mark, quality=90, compress_level=1)
    return target.path


def is_annotated(photo: str) -> bool:
    """Whether this is such a copy."""
    with suppress(OSError):
        return has_mark(Path(photo), _MARK)
    return False
