"""The training options, checked once for the command line and for Python."""

import os
from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypedDict

from eigenfaces.core.errors import OptionError
from eigenfaces.core.geometry import Size
from eigenfaces.core.options import (
    DEFAULT_RATE,
    FACE_SIDES,
    Classifier,
    Distance,
    Ranking,
    Scaling,
    check_choice,
    check_count,
    check_min_face,
    check_rate,
    is_within,
)
from eigenfaces.core.recipe import Detect, Framing
from eigenfaces.features import EMBEDDING, METHODS, describer_of
from eigenfaces.features.describer import Describer

if TYPE_CHECKING:
    from eigenfaces.features.trial import FaceNetwork

_BY_DISTANCE = ("nearest", "centroid")


class Options(TypedDict, total=False):
    """The keyword arguments of `Settings.of`."""

    method: str
    components: int | None
    variance: float | None
    scaling: Scaling
    distance: Distance | None
    drop_first: int
    classifier: Classifier | None
    size: Size | None
    detect: Detect
    false_match_rate: float
    min_face: int | None
    embedding: str | os.PathLike[str] | None


@dataclass(frozen=True)
class Settings:
    """docs/commands.md explains each field. `None` leaves a choice to the method or the photos."""

    method: str = "robust"
    components: int | None = None
    variance: float | None = None
    scaling: Scaling = "standardize"
    distance: Distance | None = None
    drop_first: int = 0
    classifier: Classifier | None = None
    size: Size | None = None
    detect: Detect = "auto"
    false_match_rate: float = DEFAULT_RATE
    min_face: int | None = None
    embedding: "FaceNetwork | None" = None

    @classmethod
    def of(cls, **options: Any) -> "Settings":
        """From a user's Options. The file of a face network is tried, and sets the method."""
        if (path := options.pop("embedding", None)) is None:
            return cls(**options)
        from eigenfaces.features.trial import tried

        method = options.pop("method", EMBEDDING)
        if method != EMBEDDING:
            raise OptionError(f"a face network is a method of its own; leave out method {method}")
        return cls(method, **options, embedding=tried(path))

    def __post_init__(self) -> None:
        if self.method == EMBEDDING and self.embedding is None:
            raise OptionError("the embedding method needs the file of a face network")
        check_choice("method", self.method, [EMBEDDING] if self.embedding else METHODS)
        check_choice("scaling", self.scaling, Scaling)
        check_choice("detect", self.detect, Detect)
        check_choice("classifier", self.ranking.classifier, Classifier)
        check_count("drop-first", self.drop_first, 0)
        check_min_face(self.min_face)
        check_rate(self.false_match_rate)
        if self.distance is not None:
            check_choice("distance", self.distance, Distance)
            if self.ranking.classifier not in _BY_DISTANCE:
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
        if self.variance is not None and not is_within(self.variance, 1e-9, 1):
            raise OptionError(f"variance must be above 0 and at most 1, not {self.variance!r}")
        least, most = FACE_SIDES
        if self.size is not None and not (
            len(self.size) == 2
            and all(isinstance(side, Integral) and least <= side <= most for side in self.size)
        ):
            raise OptionError(f"size needs a width and height of {least} to {most}: {self.size}")

    @property
    def describer(self) -> Describer:
        """The method's way of turning faces into rows."""
        if self.embedding is None:
            return describer_of(self.method)
        from eigenfaces.features.embedding import Embedding

        return Embedding(self.embedding)

    @property
    def ranking(self) -> Ranking:
        """The classifier and distance, with the method's own where none was chosen."""
        describer, classifier = self.describer, self.classifier
        if classifier is None:
            classifier = "nearest" if self.distance else describer.scoring.classifier
        distance = self.distance or describer.distance
        return Ranking(
            classifier, distance if classifier in _BY_DISTANCE else None, self.drop_first
        )

    def same_network(self, other: "Settings") -> bool:
        """Whether both use the same face network, or none."""
        return (
            len({network and network.checksum for network in (self.embedding, other.embedding)})
            == 1
        )

    def as_fields(self) -> dict[str, Any]:
        """For output: with the ranking that applies, and only the essentials of a network."""
        network = self.embedding and {
            k: getattr(self.embedding, k) for k in ("path", "checksum", "pixels")
        }
        return vars(self) | self.ranking._asdict() | {"embedding": network}

    @property
    def framing(self) -> Framing:
        """What these settings ask of a recipe."""
        return Framing(
            self.size, self.detect, self.describer.aligns_crops, self.min_face, self.embedding
        )
