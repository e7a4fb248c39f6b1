"""Where the index of a model lies."""

import os
from pathlib import Path


def index_of(model: str | os.PathLike[str]) -> Path:
    """Where the index of `review` is, or would be."""
    return Path(os.path.realpath(model) + ".index")


def has_index(model: str | os.PathLike[str]) -> bool:
    return index_of(model).is_file() and index_of(model).stat().st_size > 0
