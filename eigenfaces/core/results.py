"""What training and identifying report."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from eigenfaces.core.geometry import Box


class Candidate(NamedTuple):
    person: str
    distance: float
    nearest_photo: str


@dataclass(frozen=True)
class Match:
    """The answer for one face, or for a photo that gave none. docs/commands.md has the fields."""

    file: str | None
    face: int | None = None
    box: Box | None = None
    status: Literal["match", "unknown", "no-face", "error"] = "no-face"
    person: str | None = None
    candidate: str | None = None
    distance: float | None = None
    false_match_rate: float | None = None
    nearest_photo: str | None = None
    candidates: tuple[Candidate, ...] = ()
    error: str | None = None
    enrolled: bool = False
    digest: str | None = None


def shows_all(photo: Sequence[Match], people: set[str]) -> bool:
    """Whether one photo's rows name each of these people."""
    return people <= {match.person for match in photo}


class Estimate(NamedTuple):
    """How training photos fared when they were held out."""

    photos: int
    people: int
    rank1: float  # share whose nearest person was right
    rank1_interval: tuple[float, float]
    matched: float  # share that were also close enough to be named
    matched_interval: tuple[float, float]


class Skipped(NamedTuple):
    file: str
    reason: str
    unreadable: bool = False


class Notes(NamedTuple):
    """What a user should hear about the making of a model. Notes are not saved."""

    skipped: tuple[Skipped, ...] = ()
    notices: tuple[str, ...] = ()

    def joined(self, other: "Notes") -> "Notes":
        return Notes(self.skipped + other.skipped, self.notices + other.notices)
