"""Face recognition by principal components.

model = eigenfaces.train("faces")
for match in model.identify("photo.png"):
    print(match.status, match.person)
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from eigenfaces.core.errors import (
        EigenfacesError,
        ModelError,
        OptionError,
        PhotoError,
        SourceError,
    )
    from eigenfaces.core.results import Match
    from eigenfaces.model import Model
    from eigenfaces.store import load
    from eigenfaces.trainer import train

__version__ = "0.1.0"
__all__ = [
    "EigenfacesError",
    "Match",
    "Model",
    "ModelError",
    "OptionError",
    "PhotoError",
    "SourceError",
    "load",
    "train",
]

# Imported on first use, so that the command can set up BLAS before numpy loads.
_HOMES = {
    "EigenfacesError": "core.errors",
    "ModelError": "core.errors",
    "OptionError": "core.errors",
    "PhotoError": "core.errors",
    "SourceError": "core.errors",
    "Match": "core.results",
    "Model": "model",
    "load": "store",
    "train": "trainer",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'eigenfaces' has no attribute {name!r}")
        return getattr(import_module(f"eigenfaces.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
