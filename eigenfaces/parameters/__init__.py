"""The fitted parameters that come with the package. scripts/fit_parameters.py writes them."""

import os
from functools import cache
from pathlib import Path

from eigenfaces.arrays import Array
from eigenfaces.disk import container

FOLDER = Path(__file__).parent


@cache
def shipped(name: str) -> dict[str, Array]:
    """The read-only arrays of NAME.bin."""
    return container.read(FOLDER / f"{name}.bin").arrays


def checksums(*names: str) -> str:
    """A version for these files, or for all: it changes whenever one of them is refitted."""
    found = []
    for name in names or sorted(path.stem for path in FOLDER.glob("*.bin")):
        with (FOLDER / f"{name}.bin").open("rb") as file:
            file.seek(-4, os.SEEK_END)
            found.append(file.read().hex())
    return "".join(found)
