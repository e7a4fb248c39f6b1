"""From photos to a Model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

from eigenfaces.calibration import estimate
from eigenfaces.core.errors import SourceError
from eigenfaces.core.faces import FaceSet
from eigenfaces.core.parallel import Progress
from eigenfaces.core.recipe import Recipe
from eigenfaces.core.results import Notes
from eigenfaces.core.settings import Names, Options, Settings
from eigenfaces.imaging.labeled import LabeledFace, choose_faces, conflicts, twins
from eigenfaces.imaging.loader import load_all
from eigenfaces.imaging.sources import Source, gather
from eigenfaces.imaging.survey import survey
from eigenfaces.imaging.texture import textures_in_batches
from eigenfaces.matching import learned
from eigenfaces.model import Model
from eigenfaces.recognizer import fit_recognizer, space_of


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
    if settings.is_learned:
        learned.check_available(settings.chosen_classifier, len({photo.person for photo in photos}))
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
    robust, distinct = settings.method == "robust", twins(faces)
    flat = faces.pixels.reshape(len(faces), -1)
    rows = textures_in_batches(list(faces.pixels)) if robust else flat
    space, matcher, calibration = fit_recognizer(rows, faces.labels, distinct, recipe, settings)
    pixel_space = space_of(flat, "pixel", settings)[0] if robust else space
    expected = estimate(matcher, calibration, distinct)
    texture_space = space if robust else None
    model = Model(
        settings, recipe, faces, pixel_space, texture_space, matcher, calibration, expected
    )
    found = Notes(notices=conflicts(faces) + _notices(model))
    return replace(model, notes=(notes or Notes()).joined(found))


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
