"""Fit on each split's gallery and score its probes, reading each photo once."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from PIL import Image

from eigenfaces.core.arrays import Array, unit
from eigenfaces.core.errors import SourceError
from eigenfaces.core.faces import FaceSet
from eigenfaces.core.parallel import Progress, in_batches
from eigenfaces.core.recipe import Recipe
from eigenfaces.core.settings import Settings
from eigenfaces.evaluation.splits import Split
from eigenfaces.imaging.labeled import choose_faces, twins
from eigenfaces.imaging.loader import BATCH, Loaded, load_batch, try_read
from eigenfaces.imaging.read import Picture
from eigenfaces.imaging.sources import Labeled
from eigenfaces.imaging.survey import sampled, survey
from eigenfaces.imaging.texture import Textures, textures_in_batches
from eigenfaces.recognizer import check_components, fit_recognizer

MAX_PHOTOS = 20_000
MAX_SCORES = 30_000_000  # probes times people, over all splits
_SKETCH = (32, 32)
_COPY_CORRELATION = 0.997


class Scored(NamedTuple):
    """One split's outcome. A probe without a face has infinite distances and the rate nan."""

    people: tuple[str, ...]
    probes: list[int]  # the known ones, then the strangers
    known: int  # how many are known
    distances: Array  # (probes, people)
    false_match_rates: Array  # of each probe's candidate
    nearest: list[Array | None]  # for a probe that got a wrong candidate, that person's face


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
        surveyed = {index for split in splits for index in sampled(split.train)}
        early = {index: try_read(labeled[index].photo) for index in surveyed}

        @cache
        def recipe_for(sample: tuple[int, ...], settings: Settings) -> Recipe:
            pictures = [early[index] for index in sample]
            return survey([p for p in pictures if isinstance(p, Picture)], settings)

        self._recipe_for = recipe_for
        recipes = list(
            {self.recipe(split, settings): 0 for split in splits for settings in variants}
        )

        def work(batch: Sequence[int]) -> tuple[list[Array], list[list[Loaded]]]:
            photos = [labeled[index].photo for index in batch]
            pictures = [early.get(i) or try_read(p) for i, p in zip(batch, photos, strict=True)]
            return list(map(_sketch, pictures)), [load_batch(photos, r, pictures) for r in recipes]

        batches = list(in_batches(work, range(len(labeled)), BATCH, progress))
        self._sketches = np.array([sketch for sketches, _ in batches for sketch in sketches])
        self._loaded = {
            recipe: [photo for _, loaded in batches for photo in loaded[number]]
            for number, recipe in enumerate(recipes)
        }
        # A texture depends on its own face alone, so all splits can share it.
        self._textures: dict[bytes, tuple[Array, float]] = {}
        for recipe in (recipe for recipe in recipes if recipe.stretch):
            faces = (face.pixels for photo in self._loaded[recipe] for face in photo.faces)
            if new := {
                key: face for face in faces if (key := face.tobytes()) not in self._textures
            }:
                each = zip(*textures_in_batches(list(new.values())), strict=True)
                self._textures.update(zip(new, each, strict=True))

    def recipe(self, split: Split, settings: Settings) -> Recipe:
        relevant = Settings(method=settings.method, size=settings.size, detect=settings.detect)
        return self._recipe_for(tuple(sampled(split.train)), relevant)

    def loaded(self, split: Split, settings: Settings) -> list[Loaded]:
        return self._loaded[self.recipe(split, settings)]

    def copies(self, split: Split) -> list[int]:
        """The probes that are a copy, a resized copy or a mirror of a training photo."""
        probes = split.probe + split.stranger
        gallery = self._sketches[split.train].reshape(len(split.train), -1)
        found = []
        for start in range(0, len(probes), 500):
            some = self._sketches[probes[start : start + 500]]
            both = np.stack([some, some[..., ::-1]]).reshape(2, len(some), -1)
            found += ((both @ gallery.T).max(axis=(0, 2)) > _COPY_CORRELATION).tolist()
        return [index for index, copy in zip(probes, found, strict=True) if copy]

    def score(self, split: Split, settings: Settings) -> Scored:
        loaded = self.loaded(split, settings)
        chosen, notes = choose_faces(
            [self.labeled[index] for index in split.train], [loaded[i] for i in split.train]
        )
        if not chosen:
            file, reason, _ = notes.skipped[0]
            raise SourceError(f"No training photo gave a face ({file}: {reason}).")
        faces = FaceSet.of(chosen)
        robust = settings.method == "robust"
        data = self._textures_of(list(faces.pixels)) if robust else faces.pixels
        space, matcher, calibration = fit_recognizer(data, faces.labels, twins(faces), settings)

        probes = split.probe + split.stranger
        distances = np.full((len(probes), len(faces.people)), np.inf)
        rates = np.full(len(probes), np.nan)
        nearest: list[Array | None] = [None] * len(probes)
        found = [row for row, index in enumerate(probes) if loaded[index].faces]
        for start in range(0, len(found), 500):
            some = found[start : start + 500]
            pixels = [loaded[probes[row]].faces[0].pixels for row in some]
            rows = (
                self._textures_of(pixels).vectors if robust else np.reshape(pixels, (len(some), -1))
            )
            signatures = space.project(rows)
            comparison = matcher.compare(signatures)
            distances[some] = comparison.distances
            rates[some] = comparison.false_match_rates(calibration)
            for at, (row, person) in enumerate(zip(some, distances[some].argmin(1), strict=True)):
                if faces.people[person] != self.labeled[probes[row]].person:
                    face = matcher.nearest_face(signatures.take(slice(at, at + 1)), person)
                    nearest[row] = faces.pixels[face].copy()
        return Scored(faces.people, probes, len(split.probe), distances, rates, nearest)

    def _textures_of(self, faces: list[Array]) -> Textures:
        each = (self._textures[face.tobytes()] for face in faces)
        return Textures(*map(np.array, zip(*each, strict=True)))


def _sketch(picture: Picture | str) -> Array:
    """The whole picture, tiny, centered and of unit length."""
    if not isinstance(picture, Picture):
        return np.zeros(_SKETCH, np.float32)
    small = np.asarray(picture.gray.resize(_SKETCH, Image.Resampling.BILINEAR), np.float32)
    return unit((small - small.mean()).ravel()).reshape(_SKETCH)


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
