"""The training options, checked once for the command line and for Python."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Literal, TypedDict, get_args

from eigenfaces.core.errors import OptionError
from eigenfaces.core.geometry import Size
from eigenfaces.core.recipe import Detect

Method = Literal["robust", "classic"]
Scaling = Literal["standardize", "center", "per-image"]
Distance = Literal["euclidean", "manhattan", "cosine", "mahalanobis", "mahalanobis-cosine"]
Classifier = Literal["nearest", "centroid", "fisher", "svm", "network"]
Space = Literal["pixel", "texture"]
Names = Literal["folder", "parent", "file"]

FACE_SIDES = (8, 512)
LOWEST_RATE = 1e-6
DEFAULT_RATE = 0.01
_BY_DISTANCE = ("nearest", "centroid")


class Options(TypedDict, total=False):
    """The fields of Settings, as keyword arguments."""

    method: Method
    components: int | None
    variance: float | None
    scaling: Scaling
    distance: Distance | None
    drop_first: int
    classifier: Classifier | None
    size: Size | None
    detect: Detect
    false_match_rate: float


@dataclass(frozen=True)
class Settings:
    """`None` leaves a choice to the method or to the photos."""

    method: Method = "robust"
    components: int | None = None
    variance: float | None = None
    scaling: Scaling = "standardize"
    distance: Distance | None = None
    drop_first: int = 0
    classifier: Classifier | None = None
    size: Size | None = None
    detect: Detect = "auto"
    false_match_rate: float = DEFAULT_RATE

    def __post_init__(self) -> None:
        check_choice("method", self.method, Method)
        check_choice("scaling", self.scaling, Scaling)
        check_choice("detect", self.detect, Detect)
        check_choice("classifier", self.chosen_classifier, Classifier)
        check_count("drop-first", self.drop_first, 0)
        check_rate(self.false_match_rate)
        if self.distance is not None:
            check_choice("distance", self.distance, Distance)
            if self.chosen_classifier not in _BY_DISTANCE:
                raise OptionError(
                    f"the {self.classifier} classifier takes no distance; "
                    "leave it out, or choose nearest or centroid"
                )
        if self.components is not None:
            check_count("components", self.components, 1)
            if self.variance is not None:
                raise OptionError("give components or variance, not both")
            if self.drop_first >= self.components:
                raise OptionError(f"drop-first {self.drop_first} leaves none of the components")
        if self.variance is not None and not _within(self.variance, 1e-9, 1):
            raise OptionError(f"variance must be above 0 and at most 1, not {self.variance!r}")
        least, most = FACE_SIDES
        if self.size is not None and not (
            len(self.size) == 2
            and all(isinstance(side, Integral) and least <= side <= most for side in self.size)
        ):
            raise OptionError(f"size needs a width and height of {least} to {most}: {self.size}")

    @property
    def space(self) -> Space:
        """The space that does the matching."""
        return "pixel" if self.method == "classic" else "texture"

    @property
    def chosen_classifier(self) -> Classifier:
        if self.classifier is not None:
            return self.classifier
        return "nearest" if self.method == "classic" or self.distance is not None else "fisher"

    @property
    def is_learned(self) -> bool:
        """Whether scikit-learn fits the classifier."""
        return self.classifier in ("svm", "network")

    @property
    def chosen_distance(self) -> Distance | None:
        if self.chosen_classifier not in _BY_DISTANCE:
            return None
        return self.distance or ("euclidean" if self.method == "classic" else "cosine")


def check_choice(name: str, value: object, choices: object) -> None:
    if value not in get_args(choices):
        raise OptionError(f"{name} must be one of {', '.join(get_args(choices))}, not {value!r}")


def check_count(name: str, value: int, least: int) -> None:
    if not (isinstance(value, Integral) and value >= least):
        raise OptionError(f"{name} must be a whole number of at least {least}, not {value!r}")


def check_rate(rate: float) -> None:
    if not _within(rate, LOWEST_RATE, 1):
        raise OptionError(f"false-match-rate must be from {LOWEST_RATE:f} to 1, not {rate!r}")


def _within(value: float, low: float, high: float) -> bool:
    return isinstance(value, Real) and low <= value <= high  # false for nan
