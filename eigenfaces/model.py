"""What library users hold: a trained model that names faces."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from eigenfaces.core.errors import ModelError, OptionError
from eigenfaces.core.faces import Cuts, Face, LabeledFace, row_digest
from eigenfaces.core.names import as_name, twin_of
from eigenfaces.core.options import check_choice, check_count, check_min_face, check_rate
from eigenfaces.core.recipe import Detect, Recipe
from eigenfaces.core.results import Candidate, Match, Notes, shows_all
from eigenfaces.core.space import FaceSpace, Signatures
from eigenfaces.features.pixels import PIXELS
from eigenfaces.inputs.folders import expand
from eigenfaces.inputs.photos import Photo
from eigenfaces.labeling import held_as, with_held_faces
from eigenfaces.loader import Loaded, load_batch
from eigenfaces.matching.matcher import Comparison
from eigenfaces.parallel.batches import BATCH, Progress, each_in_batches
from eigenfaces.storage import store
from eigenfaces.storage.schema import Parts


@dataclass(frozen=True, eq=False, repr=False)
class Model(Parts):
    """A trained model. `train` and `load` make one, and it never changes."""

    notes: Notes = field(default_factory=Notes)
    index: Path | None = None  # of `review`, if one lies beside the file that this was loaded from

    @cached_property
    def people(self) -> dict[str, int]:
        """Each name with its number of photos."""
        return dict(Counter(entry.person for entry in self.faces.entries))

    def known(self, names: Iterable[str]) -> set[str]:
        """These names in the model's spelling, if it has them all."""
        wanted = {as_name(str(name)) for name in names}
        if missing := sorted(wanted - self.people.keys()):
            twin = twin_of(missing[0], self.people)
            raise ModelError(
                f"The model has nobody named {', '.join(map(repr, missing))}. "
                + (f"It has {twin!r}." if twin else "'eigenfaces info' lists the names.")
            )
        return wanted

    def space(self, name: str = PIXELS.space) -> FaceSpace:
        """The "pixel" space of eigenfaces, or the one that the method matches in."""
        if name not in self.spaces:
            raise OptionError(f"this {self.settings.method} model has no {name} space")
        return self.spaces[name]

    def identify(
        self,
        photos: Photo | Iterable[Photo],
        *,
        top: int = 1,
        person: str | Iterable[str] = (),
        false_match_rate: float | None = None,
        detect: Detect | None = None,
        min_face: int | None = None,
        progress: Progress | None = None,
    ) -> list[Match]:
        """Name each face in a photo, a folder, or several of either.

        Each photo gives at least one row, its most prominent face first. A photo that cannot be
        read gives a row with the status "error".

        Args:
            photos: Paths, Pillow images, or arrays shaped (height, width[, channels]).
            top: How many of the nearest people each row lists as its `candidates`.
            person: Only the photos that show this person, or all of these people.
            false_match_rate: The share of strangers who may get a name. Default: the model's.
            detect: "auto", "always" or "never" to look for faces. Default: the model's.
            min_face: The narrowest face to look for, in pixels. Default: by the photo's size.
            progress: Called with how many photos are done, and of how many.
        """
        recipe = self.recipe_with(detect, min_face)
        work = self.identifier(recipe, top, false_match_rate)
        answers = each_in_batches(work, expand(photos), BATCH, progress)
        wanted = self.known([person] if isinstance(person, str) else person)
        return [match for matches in answers if shows_all(matches, wanted) for match in matches]

    def identifier(
        self, recipe: Recipe, top: int = 1, false_match_rate: float | None = None
    ) -> Callable[[Sequence[Photo]], list[list[Match]]]:
        """The work of `identify` on one batch: from photos to the rows of each."""
        rate = self.settings.false_match_rate if false_match_rate is None else false_match_rate
        check_count("top", top, 1)
        check_rate(rate)

        load: Callable[[Sequence[Photo], Recipe], list[Loaded]] = load_batch
        if self.index:
            from eigenfaces.scanning import load_indexed  # sqlite3 costs a short run 5 ms

            load = partial(load_indexed, self.index)

        return lambda batch: self.answer(load(batch, recipe), top, rate)

    def answer(self, photos: Sequence[Loaded], top: int, rate: float) -> list[list[Match]]:
        """The rows of each of these loaded photos."""
        photos = [with_held_faces(photo, self.faces) for photo in photos]
        faces = [face for photo in photos for face in photo.faces]
        held = [indices for photo in photos for indices in held_as(photo, self.faces)]
        comparison = self.compare(faces) if faces else None
        matches = iter(self._matches(comparison, held, top, rate) if comparison else ())

        def rows_of(photo: Loaded) -> list[Match]:
            if photo.error:
                return [Match(photo.file, status="error", error=photo.error)]
            digest = row_digest(photo.digest)
            return [
                replace(next(matches), file=photo.file, face=number, box=face.box, digest=digest)
                for number, face in enumerate(photo.faces, 1)
            ] or [Match(photo.file, digest=digest)]

        return list(map(rows_of, photos))

    def compare(self, faces: Sequence[Face | LabeledFace]) -> Comparison:
        """Cut faces against every person."""
        return self.matcher.compare(
            self.settings.describer.describe(Cuts.of(faces, self.recipe.frame))
        )

    def project(self, faces: Cuts, space: str) -> Signatures:
        """The signatures of cut faces in the space of this name."""
        describer = PIXELS if space == PIXELS.space else self.settings.describer
        return self.space(space).project(describer.describe(faces).rows)

    def recipe_with(
        self, detect: Detect | None = None, min_face: int | None = None, space: str | None = None
    ) -> Recipe:
        """How this model cuts faces, with the caller's way of looking for them.

        For the pixel `space` alone, a face network is not needed.
        """
        recipe = self.recipe._replace(detect=detect or self.recipe.detect, min_face=min_face)
        check_min_face(min_face)
        check_choice("detect", recipe.detect, Detect)
        if self.settings.embedding is None or space == PIXELS.space:
            return recipe
        self.settings.embedding.opened()  # a missing file is refused before any row is given
        return recipe._replace(measurer=self.settings.embedding)

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write the model as one file, readable by its owner only.

        Without `force`, it refuses to replace a file that is no model, or a model with enrolled
        faces that this one lacks.
        """
        store.save(self, path, force)

    def _matches(
        self, comparison: Comparison, held: list[list[int]], top: int, rate: float
    ) -> Iterator[Match]:
        """A row for each probe, still without its file and box.

        A face that the model holds, under the indices in `held`, has its own person first.
        """
        order = comparison.distances.copy()
        for probe, indices in ((probe, own) for probe, own in enumerate(held) if own):
            order[probe, self.faces.labels[indices]] -= 1 + 2 * abs(order[probe]).max()
        ranks = np.argsort(order, axis=1, kind="stable")[:, :top]
        faces = [self.matcher.gallery.nearest_faces(comparison.signatures, own) for own in ranks.T]
        for probe, chance in enumerate(comparison.false_match_rates(ranks[:, 0]).tolist()):
            candidates = []
            for person, column in zip(ranks[probe].tolist(), faces, strict=True):
                nearest = self.faces.entries[column[probe]]
                distance = round(float(comparison.distances[probe, person]), 4)
                candidates.append(Candidate(nearest.person, distance, nearest.photo))
            best, named = candidates[0], bool(held[probe]) or chance <= rate
            yield Match(
                None,
                status="match" if named else "unknown",
                person=best.person if named else None,
                candidate=best.person,
                distance=best.distance,
                false_match_rate=chance,
                nearest_photo=best.nearest_photo,
                candidates=tuple(candidates),
                enrolled=bool(held[probe]),
            )

    def __repr__(self) -> str:
        return f"<Model {self.settings.method}: {len(self.people)} people, {len(self.faces)} faces>"
