"""Read which faces `cluster` meant, from the sheets that it left in a folder."""

import json
import os
from contextlib import suppress

from PIL import Image

from eigenfaces.core.geometry import Box
from eigenfaces.inputs.folders import SHEET_NAME

SHEET_KEY = "eigenfaces faces"  # of a text in the PNG: a JSON list of [digest, box]


def grouped_faces(folder: str) -> dict[str, list[Box]]:
    """The boxes by their photo's digest. Merged folders have several sheets."""
    faces: dict[str, list[Box]] = {}
    for name in filter(
        SHEET_NAME.match, os.listdir(folder or ".") if os.path.isdir(folder or ".") else ()
    ):
        # A damaged sheet only leaves the choice to the faces themselves.
        with (
            suppress(OSError, ValueError, TypeError, KeyError, OverflowError, RecursionError),
            Image.open(os.path.join(folder, name), formats=["PNG"]) as sheet,
        ):
            for digest, box in json.loads(sheet.info[SHEET_KEY]):
                x, y, width, height = map(int, box)
                faces.setdefault(digest, []).append((x, y, width, height))
    return faces
