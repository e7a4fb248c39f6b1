"""The fitted parameters that come with the package. scripts/fit_parameters.py writes them."""

import os
from functools import cache
from pathlib import Path

from eigenfaces.core import container

FOLDER = Path(__file__).parent.parent / "parameters"


@cache
def parameters(name: str) -> container.Contents:
    return container.read(FOLDER / f"{name}.bin")


def fingerprint() -> str:
    """Changes whenever the parameters are refitted."""
    checksums = []
    for path in sorted(FOLDER.glob("*.bin")):
        with path.open("rb") as file:
            file.seek(-4, os.SEEK_END)
            checksums.append(file.read().hex())
    return "".join(checksums)
