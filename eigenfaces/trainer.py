"""From photos to a Model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

import numpy as np

from eigenfaces.calibration import calibrate, estimate
from eigenfaces.core.arrays import Array
from eigenfaces.core.errors import OptionError, SourceError
from eigenfaces.core.faces import FaceSet
from eigenfaces.core.parallel import Progress
from eigenfaces.core.recipe import Recipe
from eigenfaces.core.results import Notes
from eigenfaces.core.settings import Names, Options, Scaling, Settings
from eigenfaces.core.space import FaceSpace, Scaler, Signatures
from eigenfaces.imaging.labeled import LabeledFace, choose_faces, conflicts, twins
from eigenfaces.imaging.loader import load_all
from eigenfaces.imaging.sources import Source, gather
from eigenfaces.imaging.survey import survey
from eigenfaces.imaging.texture import textures_in_batches
from eigenfaces.matching.matcher import fit_matcher
from eigenfaces.model import Model
from eigenfaces.pca.gram import fit_space
from eigenfaces.pca.standardize import fit_scaler

DEFAULT_COMPONENTS = {"pixel": 150, "texture": 1000}


def train(
    source: Source,
    *,
    names: Names | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Model:
    """Build a model from folders, list files, or a mapping from each name to its photos.

    The options are those of `eigenfaces train`. `model.notes` says what was skipped and why.
    """
    settings = Settings(**options)
    photos, source_notes = gather(source, names)
    unlabeled = [photo.photo for photo in photos]
    recipe = survey(unlabeled, settings)
    faces, photo_notes = choose_faces(photos, list(load_all(unlabeled, recipe, progress)))
    if not faces:
        first = photo_notes.skipped[0]
        raise SourceError(
            f"No photo gave a face ({first.file}: {first.reason})."
            + ("" if first.unreadable else " To use each picture as it is, pass --detect never.")
        )
    return fit(faces, recipe, settings, source_notes.joined(photo_notes))


def fit(
    labeled: Sequence[LabeledFace], recipe: Recipe, settings: Settings, notes: Notes | None = None
) -> Model:
    """Fit everything that a model holds. The faces alone decide the result."""
    faces = FaceSet.of(labeled)
    robust = settings.method == "robust"
    if (
        not (robust and settings.scaling == "standardize")
        and (faces.pixels == faces.pixels[0]).all()
    ):
        raise SourceError(
            "There is no variance to learn from: the source is a single photo, or copies of one. "
            "Add different photos, or use the default method and scaling."
        )
    pixel_space, signatures = _space(faces.pixels.reshape(len(faces), -1), "pixel", settings)
    space = pixel_space
    if robust:
        vectors = textures_in_batches(list(faces.pixels))
        space, signatures = _space(vectors, "texture", settings)
    if settings.drop_first >= len(space.eigenvalues):
        raise OptionError(
            f"drop-first {settings.drop_first} leaves none of {len(space.eigenvalues)} components"
        )

    matcher = fit_matcher(settings, signatures, faces.labels, space.eigenvalues)
    distinct = twins(faces)
    calibration = calibrate(matcher, recipe, distinct)
    expected = estimate(matcher, calibration, distinct)
    texture_space = space if robust else None
    model = Model(
        settings, recipe, faces, pixel_space, texture_space, matcher, calibration, expected
    )
    found = Notes(notices=conflicts(faces) + _notices(model))
    return replace(model, notes=(notes or Notes()).joined(found))


def _space(rows: Array, name: str, settings: Settings) -> tuple[FaceSpace, Signatures]:
    """Fit a space, and round it to the float32 that it is saved in."""
    scaling: Scaling | None = settings.scaling
    if name == "texture" and scaling == "standardize":
        scaling = None  # done already, with the mean and deviations of the background faces
    count = settings.components or (None if settings.variance else DEFAULT_COMPONENTS[name])
    space, signatures = fit_space(rows, fit_scaler(rows, scaling), count, settings.variance)
    mean, scale, components, coordinates, residuals = (
        array.astype(np.float32, copy=False)
        for array in (space.scaler.mean, space.scaler.scale, space.components, *signatures)
    )
    space = space._replace(
        scaler=Scaler(mean, scale, space.scaler.per_image), components=components
    )
    return space, Signatures(coordinates, residuals)


def _notices(model: Model) -> tuple[str, ...]:
    notices = []
    asked, rank = model.settings.components, len(model.pixel_space.eigenvalues)
    if asked is not None and asked > rank:
        notices.append(
            f"Asked for {asked} components, but these photos have rank {rank}; kept all."
        )
    if model.calibration.basis == "spread within each person":
        notices.append(
            'Too few people to calibrate "unknown" on, so the threshold is a cautious one, '
            "taken from the spread within each person."
        )
    return tuple(notices)
