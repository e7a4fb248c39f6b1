"""The sheet in a group's folder: the faces that are meant, for the user and for `train`."""

import json
import math
import zlib
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageOps
from PIL.PngImagePlugin import PngInfo

from eigenfaces.clustering import Grouped
from eigenfaces.disk import atomic
from eigenfaces.inputs.folders import SHEET_NAME
from eigenfaces.inputs.sheets import SHEET_KEY
from eigenfaces.report.thumbnails import face_thumbnails

_SIDE, _COLUMNS, _MOST_SHOWN = 96, 10, 100


def write_sheet(folder: Path, faces: Sequence[Grouped]) -> None:
    """Its name comes from its faces, so that merging two folders keeps both sheets."""
    listing = json.dumps(sorted((face.digest, face.box) for face in faces))
    target = folder / f"_faces-{zlib.crc32(listing.encode()):08x}.png"
    if target.exists():
        return
    shown = faces[:: math.ceil(len(faces) / _MOST_SHOWN)]
    columns = min(_COLUMNS, len(shown))
    sheet = Image.new("RGB", (_SIDE * columns, _SIDE * math.ceil(len(shown) / columns)), "white")
    for number, face in enumerate(shown):
        (picture,) = face_thumbnails(face.file or "", [face.box] if face.box else [])
        tile = ImageOps.fit(picture, (_SIDE - 2, _SIDE - 2))
        sheet.paste(tile, (number % columns * _SIDE + 1, number // columns * _SIDE + 1))
    note = PngInfo()
    note.add_text(SHEET_KEY, listing)
    earlier = [path for path in folder.iterdir() if SHEET_NAME.match(path.name)]
    with atomic.writing(target) as file:
        sheet.save(file, "PNG", pnginfo=note, compress_level=1)
    for path in earlier:
        path.unlink()
