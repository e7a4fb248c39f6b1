"""Fit on each split's gallery and score its probes, reading each photo once."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from eigenfaces.arrays import Array
from eigenfaces.choosing import choose_faces, possible_faces
from eigenfaces.core.errors import SourceError
from eigenfaces.core.faces import Cuts, Face, FaceSet, Place
from eigenfaces.core.geometry import STANDARD_FRAME
from eigenfaces.core.recipe import Framing, Recipe
from eigenfaces.core.space import Described
from eigenfaces.evaluation.result import MOST_MISTAKES
from eigenfaces.evaluation.splits import Split
from eigenfaces.features.copies import copy_pairs, near_copy_numbers
from eigenfaces.features.describer import Describer
from eigenfaces.finding.framing import choose_recipe, sampled
from eigenfaces.inputs.photos import Photo, Picture, try_read
from eigenfaces.inputs.sources import Labeled
from eigenfaces.loader import Loaded, load_batch
from eigenfaces.parallel.batches import BATCH, Progress, in_batches
from eigenfaces.settings import Settings
from eigenfaces.trainer import check_components, fit_matcher

MAX_PHOTOS = 20_000
MAX_SCORES = 30_000_000  # probes times people, over all splits


MISTAKES = "stranger_named", "misnamed", "left_unknown", "no_face"
STRANGER_NAMED, MISNAMED, MISSED, NO_FACE = MISTAKES


class Scored(NamedTuple):
    """One split's outcome. A probe without a face has infinite distances and the rate nan."""

    people: tuple[str, ...]
    probes: list[int]  # the known ones, then the strangers
    known: int  # how many are known
    distances: Array  # (probes, people)
    false_match_rates: Array  # of each probe's candidate
    mistakes: list[str | None]  # the kind of each probe's mistake, if it is one
    nearest: dict[int, Array]  # for the rows of the worst mistakes, the candidate's nearest face

    def badness(self, row: int) -> float:
        """A wrong name is worse the surer it was, and a missing one the further off."""
        return float(self.false_match_rates[row] * (1 if self.mistakes[row] == MISSED else -1))


class Photos:
    """The faces of every photo, under every recipe that some split's gallery asks for."""

    def __init__(
        self,
        labeled: Sequence[Labeled],
        splits: Sequence[Split],
        variants: Sequence[Settings],
        progress: Progress | None,
    ) -> None:
        _check_size(labeled, splits)
        for settings in variants:
            check_components(settings, len(splits[0].train))
        self.labeled = labeled
        deciding = {index for split in splits for index in sampled(split.train)}
        early = {index: try_read(labeled[index].photo) for index in deciding}

        @cache
        def recipe_for(sample: tuple[int, ...], framing: Framing) -> Recipe:
            pictures = [early[index] for index in sample]
            return choose_recipe([p for p in pictures if isinstance(p, Picture)], framing)

        self._recipe_for = recipe_for
        needs = {(self.recipe(split, s), s.describer): 0 for split in splits for s in variants}
        recipes = list({recipe: 0 for recipe, _ in needs})

        def work(batch: Sequence[int]) -> list[list[Loaded]]:
            photos = [labeled[index].photo for index in batch]
            pictures = [early.get(i) or try_read(p) for i, p in zip(batch, photos, strict=True)]
            return _under_each(recipes, photos, pictures)

        batches = list(in_batches(work, range(len(labeled)), BATCH, progress))
        self._loaded = {
            recipe: [photo for loaded in batches for photo in loaded[number]]
            for number, recipe in enumerate(recipes)
        }
        # A row depends on its own face alone, so all splits can share it.
        self._described: dict[tuple[Recipe, Describer], tuple[dict[Place, int], Described]] = {}
        for recipe, describer in needs:
            faces = {(p.digest, f.box): f for p in self._loaded[recipe] for f in p.faces}
            if faces:
                places: dict[Place, int] = {place: row for row, place in enumerate(faces)}
                described = describer.describe_all(Cuts.of(list(faces.values()), recipe.frame))
                self._described[recipe, describer] = places, described

    def recipe(self, split: Split, settings: Settings) -> Recipe:
        return self._recipe_for(tuple(sampled(split.train)), settings.framing)

    def loaded(self, split: Split, settings: Settings) -> list[Loaded]:
        return self._loaded[self.recipe(split, settings)]

    def probes(self, split: Split, settings: Settings) -> dict[int, Face]:
        """The face to test, of each probe that has one. Likeness to the gallery has no say."""
        return {index: faces[0] for index, faces in self._possible(split, settings) if faces}

    def unclear(self, split: Split, settings: Settings) -> list[int]:
        """The probes with several faces that are as likely to be the one meant."""
        loaded = self.loaded(split, settings)
        return [
            index
            for index, faces in self._possible(split, settings)
            if len(faces) > 1 and not loaded[index].is_subject(faces[0])
        ]

    def unreadable(self, split: Split, settings: Settings) -> list[int]:
        loaded = self.loaded(split, settings)
        return [index for index in split.probe + split.stranger if loaded[index].error]

    def copies(self, split: Split, settings: Settings) -> list[int]:
        """The probes whose face is a copy, a resized copy or a mirror of a training photo's."""
        loaded, probes = self.loaded(split, settings), self.probes(split, settings)
        known = [
            face.pixels
            for index in split.train
            for face in possible_faces(self.labeled[index], loaded[index])
        ]
        if not probes or not known:
            return []
        indices, faces = list(probes), np.stack([face.pixels for face in probes.values()])
        return [indices[row] for row, _ in copy_pairs(faces, np.stack(known))]

    def _possible(self, split: Split, settings: Settings) -> Iterator[tuple[int, list[Face]]]:
        loaded = self.loaded(split, settings)
        for index in split.probe + split.stranger:
            yield index, possible_faces(self.labeled[index], loaded[index])

    def score(self, split: Split, settings: Settings) -> Scored:
        loaded = self.loaded(split, settings)
        chosen, notes = choose_faces(
            [self.labeled[index] for index in split.train],
            [loaded[i] for i in split.train],
            self.recipe(split, settings),
        )
        if not chosen:
            file, reason, _ = notes.skipped[0]
            raise SourceError(f"No training photo gave a face ({file}: {reason}).")
        faces = FaceSet.of(chosen)
        places, described = self._described[self.recipe(split, settings), settings.describer]
        known = described.take([places[entry.digest, entry.box] for entry in faces.entries])
        near_copies = near_copy_numbers(faces.pixels, faces.labels)
        matcher = fit_matcher(known, faces.labels, near_copies, settings)

        probes = split.probe + split.stranger
        distances = np.full((len(probes), len(faces.people)), np.inf)
        rates = np.full(len(probes), np.nan)
        tested = self.probes(split, settings)
        found = [row for row, index in enumerate(probes) if index in tested]

        def rows_of(some: list[int]) -> Described:
            indices = (probes[row] for row in some)
            return described.take([places[loaded[i].digest, tested[i].box] for i in indices])

        for start in range(0, len(found), 500):
            comparison = matcher.compare(rows_of(some := found[start : start + 500]))
            distances[some], rates[some] = comparison.distances, comparison.false_match_rates()
        candidates = distances.argmin(axis=1)
        mistakes = [
            _mistake(
                row < len(split.probe),
                faces.people[candidates[row]] == self.labeled[index].person,
                rates[row],
                settings.false_match_rate,
            )
            for row, index in enumerate(probes)
        ]
        scored = Scored(faces.people, probes, len(split.probe), distances, rates, mistakes, {})
        for kind in (STRANGER_NAMED, MISNAMED, MISSED):
            own = [row for row in found if mistakes[row] == kind]
            if worst := sorted(own, key=scored.badness, reverse=True)[:MOST_MISTAKES]:
                signatures = matcher.space.project(rows_of(worst).rows)
                nearest = matcher.gallery.nearest_faces(signatures, candidates[worst])
                scored.nearest.update(zip(worst, faces.pixels[nearest], strict=True))
        return scored


def _under_each(
    recipes: list[Recipe], photos: list[Photo], pictures: list[Picture | str]
) -> list[list[Loaded]]:
    """Splits' recipes often differ in their frame alone, which a crop that is kept does not use."""
    earlier: dict[Recipe, list[Loaded]] = {}
    results = []
    for recipe in recipes:
        key = recipe._replace(frame=STANDARD_FRAME)
        if key not in earlier:
            earlier[key] = load_batch(photos, recipe, pictures)
            results.append(earlier[key])
            continue
        results.append(
            [
                load_batch([photo], recipe, [picture])[0] if any(f.pose for f in old.faces) else old
                for photo, picture, old in zip(photos, pictures, earlier[key], strict=True)
            ]
        )
    return results


def _mistake(known: bool, right: bool, rate: float, allowed: float) -> str | None:
    """`right` is whether the nearest person is the probe's own."""
    if rate <= allowed:
        return STRANGER_NAMED if not known else None if right else MISNAMED
    return None if not known else NO_FACE if np.isnan(rate) else MISSED


def _check_size(labeled: Sequence[Labeled], splits: Sequence[Split]) -> None:
    scores = sum(
        (len(split.probe) + len(split.stranger)) * len({labeled[i].person for i in split.train})
        for split in splits
    )
    for amount, limit, what in (
        (len(labeled), MAX_PHOTOS, "photos"),
        (scores, MAX_SCORES, "scores"),
    ):
        if amount > limit:
            raise SourceError(
                f"{amount:,} {what} is over the limit of {limit:,} for one evaluation. "
                "Use fewer people, probes or repeats."
            )
