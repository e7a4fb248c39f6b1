"""Write the sheet of faces that a new face network is tried on, from sample_faces."""

from pathlib import Path

import numpy as np
from PIL import Image

from eigenfaces.core.recipe import Recipe
from eigenfaces.features.network import USUAL_FRAME, cut_for_network
from eigenfaces.features.trial import SHEET, SIDE
from eigenfaces.finding.finder import find
from eigenfaces.inputs.photos import read

PHOTOS = (1, 5, 7)  # of each person

if __name__ == "__main__":
    rows = []
    for person in sorted(Path(__file__).parent.parent.glob("sample_faces/s*")):
        pictures = [read(person / f"{number}.png") for number in PHOTOS]
        pairs = zip(pictures, find(pictures, Recipe()), strict=True)
        rows.append(
            np.hstack([cut_for_network(p, f[0], (SIDE, SIDE), USUAL_FRAME) for p, f in pairs])
        )
    Image.fromarray(np.vstack(rows)).save(SHEET, optimize=True)
