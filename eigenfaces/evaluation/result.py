"""What an evaluation returns."""

import platform
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from eigenfaces import __version__
from eigenfaces.arrays import Array
from eigenfaces.core.results import Notes


class OutputTable(NamedTuple):
    header: Sequence[str]
    rows: Callable[[], Iterable[Sequence[object]]]  # made on demand, as scores can be millions


class Mistake(NamedTuple):
    file: str
    caption: str
    faces: tuple[Array, Array]  # the probe and the nearest photo, or the two of a pair
    kind: str  # one of those that the summary counts under "mistakes"
    labels: tuple[str, str] = ("probe", "nearest")  # of the two faces


@dataclass(frozen=True, eq=False)
class Evaluation:
    summary: dict[str, Any]  # as `evaluate --format json` prints it
    tables: dict[str, OutputTable] = field(repr=False)  # as `evaluate --output` saves them
    mistakes: list[Mistake] = field(repr=False)  # the worst of each kind first
    notes: Notes


MOST_MISTAKES = 12  # of each kind


def versions() -> dict[str, str]:
    from importlib.metadata import distributions

    wanted = ("numpy", "scipy", "pillow", "scikit-image", "scikit-learn")
    found = {name: dist.version for name in wanted for dist in distributions(name=name)}
    return {"eigenfaces": __version__, "python": platform.python_version(), **found}
