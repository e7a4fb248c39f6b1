"""The values that options can take, and their checks."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Literal, NamedTuple, get_args

from eigenfaces.core.errors import OptionError

Scaling = Literal["standardize", "center", "per-image"]
Distance = Literal["euclidean", "manhattan", "cosine", "mahalanobis", "mahalanobis-cosine"]
Classifier = Literal["nearest", "centroid", "fisher", "svm", "network"]
Names = Literal["folder", "parent", "file", "tags"]

FACE_SIDES = (8, 512)  # the least and the most pixels of a cut face's side
LEAST_MIN_FACE = 12  # pixels: what the detector sees without enlarging a photo
MAX_FACES_IN_PHOTO = 1000
LOWEST_RATE = 1e-6
DEFAULT_RATE = 0.01


class Ranking(NamedTuple):
    """How signatures are compared to put people in order."""

    classifier: Classifier
    distance: Distance | None = None  # for nearest and centroid
    drop_first: int = 0

    @property
    def is_learned(self) -> bool:
        """Whether scikit-learn fits the classifier."""
        return self.classifier in ("svm", "network")


def check_choice(name: str, value: object, choices: object) -> None:
    """`choices` is a Literal type, or a collection of texts."""
    allowed = tuple(choices) if isinstance(choices, Collection) else get_args(choices)
    if value not in allowed:
        raise OptionError(f"{name} must be one of {', '.join(allowed)}, not {value!r}")


def check_count(name: str, value: int, least: int) -> None:
    if not (isinstance(value, Integral) and value >= least):
        raise OptionError(f"{name} must be a whole number of at least {least}, not {value!r}")


def check_min_face(pixels: int | None) -> None:
    if pixels is not None:
        check_count("min-face", pixels, LEAST_MIN_FACE)


def check_rate(rate: float) -> None:
    if not is_within(rate, LOWEST_RATE, 1):
        raise OptionError(f"false-match-rate must be from {LOWEST_RATE:f} to 1, not {rate!r}")


def is_within(value: float, low: float, high: float) -> bool:
    return isinstance(value, Real) and low <= value <= high  # false for nan
