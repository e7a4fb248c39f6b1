"""Face recognition by principal components.

model = eigenfaces.train("faces")
for match in model.identify("photo.png"):
    print(match.status, match.person)
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from eigenfaces.clustering import Grouped, cluster
    from eigenfaces.core.errors import (
        EigenfacesError,
        ModelError,
        OptionError,
        PhotoError,
        SourceError,
    )
    from eigenfaces.core.results import Match
    from eigenfaces.editing import enroll, enroll_from, forget, rename
    from eigenfaces.evaluation.pairs import evaluate_pairs
    from eigenfaces.evaluation.protocols import evaluate
    from eigenfaces.evaluation.result import Evaluation
    from eigenfaces.evaluation.splits import Plan
    from eigenfaces.explaining.faces import explain
    from eigenfaces.explaining.table import explain_table
    from eigenfaces.inspecting import reconstruct, signatures
    from eigenfaces.model import Model
    from eigenfaces.opening import load
    from eigenfaces.report.sidecars import write_xmp
    from eigenfaces.reviewing.session import review
    from eigenfaces.trainer import train
    from eigenfaces.verifying import Verdict, verify

__version__ = "0.2.0"
__all__ = [
    "EigenfacesError",
    "Evaluation",
    "Grouped",
    "Match",
    "Model",
    "ModelError",
    "OptionError",
    "PhotoError",
    "Plan",
    "SourceError",
    "Verdict",
    "cluster",
    "enroll",
    "enroll_from",
    "evaluate",
    "evaluate_pairs",
    "explain",
    "explain_table",
    "forget",
    "load",
    "reconstruct",
    "rename",
    "review",
    "signatures",
    "train",
    "verify",
    "write_xmp",
]

# Imported on first use, so that the command can set up BLAS before numpy loads.
_HOMES = {
    "clustering": ("Grouped", "cluster"),
    "core.errors": ("EigenfacesError", "ModelError", "OptionError", "PhotoError", "SourceError"),
    "core.results": ("Match",),
    "editing": ("enroll", "enroll_from", "forget", "rename"),
    "evaluation.pairs": ("evaluate_pairs",),
    "evaluation.protocols": ("evaluate",),
    "evaluation.result": ("Evaluation",),
    "evaluation.splits": ("Plan",),
    "explaining.faces": ("explain",),
    "explaining.table": ("explain_table",),
    "inspecting": ("reconstruct", "signatures"),
    "model": ("Model",),
    "opening": ("load",),
    "report.sidecars": ("write_xmp",),
    "reviewing.session": ("review",),
    "trainer": ("train",),
    "verifying": ("Verdict", "verify"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"eigenfaces.{home}"), name)
        raise AttributeError(f"module 'eigenfaces' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
