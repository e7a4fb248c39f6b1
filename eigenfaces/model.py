"""What library users hold."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from eigenfaces.core.arrays import Array
from eigenfaces.core.errors import OptionError
from eigenfaces.core.faces import FaceSet
from eigenfaces.core.parallel import Progress, in_batches
from eigenfaces.core.recipe import Detect, Recipe
from eigenfaces.core.results import Candidate, Estimate, Match, Notes
from eigenfaces.core.settings import Settings, Space, check_choice, check_count, check_rate
from eigenfaces.core.space import FaceSpace, Signatures
from eigenfaces.imaging.files import expand
from eigenfaces.imaging.loader import BATCH, Loaded, load_batch
from eigenfaces.imaging.read import Photo
from eigenfaces.imaging.texture import textures
from eigenfaces.matching.matcher import Matcher
from eigenfaces.matching.tail import Calibration


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A trained model. `train` and `load` make one, and it never changes."""

    settings: Settings
    recipe: Recipe
    faces: FaceSet
    pixel_space: FaceSpace
    texture_space: FaceSpace | None
    matcher: Matcher
    calibration: Calibration
    estimate: Estimate | None
    notes: Notes = field(default_factory=Notes)

    @cached_property
    def people(self) -> dict[str, int]:
        """Each name with its number of photos."""
        return dict(Counter(entry.person for entry in self.faces.entries))

    def space(self, name: str = "pixel") -> FaceSpace:
        """The "pixel" space of eigenfaces, or the "texture" space of the robust method."""
        if name == "pixel":
            return self.pixel_space
        if name != "texture" or self.texture_space is None:
            raise OptionError(f"this {self.settings.method} model has no {name} space")
        return self.texture_space

    def identify(
        self,
        photos: Photo | Iterable[Photo],
        *,
        top: int = 1,
        false_match_rate: float | None = None,
        detect: Detect | None = None,
        progress: Progress | None = None,
    ) -> list[Match]:
        """Name each face in a photo, a folder, or several of either.

        Each photo gives at least one row, its most prominent face first. A photo that cannot be
        read gives a row with the status "error".
        """
        answers = self.stream(expand(photos), top, false_match_rate, detect, progress)
        return [match for matches in answers for match in matches]

    def stream(
        self,
        photos: Sequence[Photo],
        top: int = 1,
        false_match_rate: float | None = None,
        detect: Detect | None = None,
        progress: Progress | None = None,
    ) -> Iterator[list[Match]]:
        """Yield each photo's rows as they are ready."""
        rate = self.settings.false_match_rate if false_match_rate is None else false_match_rate
        recipe = self.recipe._replace(detect=detect or self.recipe.detect)
        check_count("top", top, 1)
        check_rate(rate)
        check_choice("detect", recipe.detect, Detect)

        def work(batch: Sequence[Photo]) -> list[list[Match]]:
            loaded = load_batch(batch, recipe)
            pixels = [face.pixels for photo in loaded for face in photo.faces]
            answers = iter(self.match_faces(np.stack(pixels), top, rate) if pixels else [])
            return [_rows(photo, answers) for photo in loaded]

        return (answer for batch in in_batches(work, photos, BATCH, progress) for answer in batch)

    def project(self, pixels: Array, space: Space | None = None) -> Signatures:
        """Signatures of cut faces (n, height, width), by default in the space that matches."""
        space = space or self.settings.space
        rows = textures(pixels).vectors if space == "texture" else pixels.reshape(len(pixels), -1)
        return self.space(space).project(rows)

    def match_faces(self, pixels: Array, top: int, rate: float) -> list[Match]:
        """A row for each cut face, still without its file and box."""
        probes = self.project(pixels)
        comparison = self.matcher.compare(probes)
        distances, chances = comparison.distances, comparison.false_match_rates(self.calibration)
        matches = []
        for index, order in enumerate(np.argsort(distances, axis=1, kind="stable")[:, :top]):
            probe = probes.take(slice(index, index + 1))
            candidates = []
            for person in order.tolist():
                nearest = self.faces.entries[self.matcher.nearest_face(probe, person)]
                distance = round(float(distances[index, person]), 4)
                candidates.append(Candidate(nearest.person, distance, nearest.photo))
            best = candidates[0]
            chance = float(chances[index])
            matches.append(
                Match(
                    None,
                    status="match" if chance <= rate else "unknown",
                    person=best.person if chance <= rate else None,
                    candidate=best.person,
                    distance=best.distance,
                    false_match_rate=chance,
                    nearest_photo=best.nearest_photo,
                    candidates=tuple(candidates),
                )
            )
        return matches

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write the model as one file, readable by its owner only.

        Without `force`, it refuses to replace a file that is no model, or a model with enrolled
        faces that this one lacks.
        """
        from eigenfaces import store

        store.save(self, path, force)

    def __repr__(self) -> str:
        return f"<Model {self.settings.method}: {len(self.people)} people, {len(self.faces)} faces>"


def _rows(photo: Loaded, answers: Iterator[Match]) -> list[Match]:
    if not photo.faces:
        return [Match(photo.file, status="error" if photo.error else "no-face", error=photo.error)]
    return [
        replace(next(answers), file=photo.file, face=number, box=face.box)
        for number, face in enumerate(photo.faces, 1)
    ]
