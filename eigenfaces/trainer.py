"""From photos to a Model."""

import math
import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

from eigenfaces.calibration import estimate
from eigenfaces.core.container import MAX_BYTES
from eigenfaces.core.errors import SourceError
from eigenfaces.core.faces import FaceSet
from eigenfaces.core.parallel import Progress
from eigenfaces.core.recipe import Recipe
from eigenfaces.core.results import Notes
from eigenfaces.core.settings import Names, Options, Settings
from eigenfaces.imaging.files import path_of
from eigenfaces.imaging.labeled import LabeledFace, choose_faces, conflicts, twins
from eigenfaces.imaging.loader import load_all
from eigenfaces.imaging.sources import Source, gather
from eigenfaces.imaging.survey import survey
from eigenfaces.matching import learned
from eigenfaces.model import Model
from eigenfaces.recognizer import (
    DEFAULT_COMPONENTS,
    MAX_COMPONENTS,
    check_components,
    fit_recognizer,
    space_of,
    threads_for,
)

MAX_FACES = 500_000


def train(
    source: Source,
    *,
    names: Names | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Model:
    """Build a model from folders, list files, or a mapping from each name to its photos.

    The options are those of `eigenfaces train`. `model.notes` says what was skipped and why.
    """
    settings = Settings(**options)
    if scheduler is None:
        return _train(source, names, settings, progress)
    from eigenfaces.core.remote import on_scheduler

    with on_scheduler(scheduler):
        return _train(source, names, settings, progress)


def _train(
    source: Source, names: Names | None, settings: Settings, progress: Progress | None
) -> Model:
    photos, source_notes = gather(source, names)
    if settings.is_learned:
        learned.check_available(settings.chosen_classifier, len({photo.person for photo in photos}))
    # Absolute, because a remote worker has another working folder.
    paths = [os.path.abspath(path) if (path := path_of(p.photo)) else p.photo for p in photos]
    recipe = survey(paths, settings)
    _check_size(len(photos), recipe, settings)
    faces, photo_notes = choose_faces(photos, list(load_all(paths, recipe, progress)))
    if not faces:
        first = photo_notes.skipped[0]
        raise SourceError(
            f"No photo gave a face ({first.file}: {first.reason})."
            + ("" if first.unreadable else " To use each picture as it is, pass --detect never.")
        )
    return fit(faces, recipe, settings, source_notes.joined(photo_notes), progress)


def fit(
    labeled: Sequence[LabeledFace],
    recipe: Recipe,
    settings: Settings,
    notes: Notes | None = None,
    progress: Progress | None = None,
) -> Model:
    """Fit everything that a model holds. The faces alone decide the result."""
    _check_size(len(labeled), recipe, settings)
    faces = FaceSet.of(labeled)
    robust, distinct = settings.method == "robust", twins(faces)
    space, matcher, calibration = fit_recognizer(
        faces.pixels, faces.labels, distinct, settings, progress
    )
    pixel_space = space_of(faces.pixels, "pixel", settings, progress)[0] if robust else space
    with threads_for(len(faces)):
        expected = estimate(matcher, calibration, distinct)
    texture_space = space if robust else None
    model = Model(
        settings, recipe, faces, pixel_space, texture_space, matcher, calibration, expected
    )
    found = Notes(notices=conflicts(faces) + _notices(model))
    return replace(model, notes=(notes or Notes()).joined(found))


def _check_size(faces: int, recipe: Recipe, settings: Settings) -> None:
    check_components(settings, faces)
    kept = min(faces, settings.components or DEFAULT_COMPONENTS[settings.space])
    pixels = math.prod(recipe.size)
    size = faces * (pixels + 8 * kept) + 4 * kept * pixels  # crops, signatures and components
    if faces > MAX_FACES or size > MAX_BYTES:
        raise SourceError(
            f"{faces:,} faces of {pixels:,} pixels are over the limit of {MAX_FACES:,} faces or "
            f"{MAX_BYTES // 10**9} GB for a model. Use fewer photos or a smaller --size."
        )


def _notices(model: Model) -> tuple[str, ...]:
    notices = []
    asked, rank = model.settings.components, len(model.pixel_space.eigenvalues)
    if asked is not None and asked > rank:
        notices.append(
            f"Asked for {asked} components, but these photos have rank {rank}; kept all."
        )
    share, wanted = model.space(model.settings.space).shares.sum(), model.settings.variance
    if wanted is not None and share < wanted - 1e-4:
        notices.append(
            f"The limit of {MAX_COMPONENTS} components keeps {share:.1%} of the variance."
        )
    if model.calibration.basis == "spread within each person":
        notices.append(
            'Too few people to calibrate "unknown" on, so the threshold is a cautious one, '
            "taken from the spread within each person."
        )
    return tuple(notices)
