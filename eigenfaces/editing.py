"""Change who a model knows, from the model alone. Each change fits a new model."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from eigenfaces.core.errors import ModelError, OptionError, PhotoError
from eigenfaces.core.parallel import Progress
from eigenfaces.core.recipe import Detect
from eigenfaces.core.results import Notes
from eigenfaces.imaging.confirmed import confirmed_photos
from eigenfaces.imaging.files import expand
from eigenfaces.imaging.labeled import LabeledFace, choose_faces
from eigenfaces.imaging.loader import load_all
from eigenfaces.imaging.read import Photo
from eigenfaces.imaging.sources import Labeled, PathLike
from eigenfaces.model import Model
from eigenfaces.trainer import fit


def enroll(
    model: Model,
    name: str,
    photos: Photo | Iterable[Photo],
    *,
    detect: Detect | None = None,
    progress: Progress | None = None,
) -> Model:
    """A model that also has these photos of a new or known person."""
    if not isinstance(name, str) or not name.strip():
        raise OptionError(f"the name must be text that is not empty, not {name!r}")
    labeled = [Labeled(name, photo) for photo in expand(photos)]
    if not labeled:
        raise PhotoError(f"No photos of {name} were found. Give photos, or a folder of them.")
    return _with_photos(model, labeled, detect, progress, correcting=False)


def enroll_from(
    model: Model,
    results: PathLike,
    *,
    detect: Detect | None = None,
    progress: Progress | None = None,
) -> Model:
    """A model that also has the confirmed faces of a CSV from `identify` or the review page."""
    labeled = confirmed_photos(Path(results), model.people)
    return _with_photos(model, labeled, detect, progress, correcting=True)


def forget(model: Model, *names: str, progress: Progress | None = None) -> Model:
    """The model that these people were never in."""
    if missing := [name for name in names if name not in model.people]:
        raise ModelError(
            f"The model has nobody named {', '.join(map(repr, missing))}. "
            "'eigenfaces info' lists the names."
        )
    kept = [face for face in model.faces.items() if face[0].person not in names]
    if not kept:
        raise ModelError("That would leave nobody. To erase everyone, delete the model file.")
    # Another person's photo can have the name in its path, as in alice/with-bob.jpg.
    for name in (name for name in names if any(map(str.isalpha, name))):
        word = re.compile(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])")
        kept = [(entry._replace(photo=word.sub("_", entry.photo)), face) for entry, face in kept]
    return fit(kept, model.recipe, model.settings, progress=progress)


def _with_photos(
    model: Model,
    photos: Sequence[Labeled],
    detect: Detect | None,
    progress: Progress | None,
    correcting: bool,
) -> Model:
    recipe = model.recipe._replace(detect=detect or model.recipe.detect)
    old = model.faces.items()
    loaded = list(load_all([photo.photo for photo in photos], recipe, progress))
    found, notes = choose_faces(photos, loaded, old)
    if not found:
        raise PhotoError(f"Nothing to enroll ({notes.skipped[0].file}: {notes.skipped[0].reason}).")

    present = {(entry.person, entry.digest) for entry, _ in old}
    new: list[LabeledFace] = []
    for entry, pixels in found:
        if (entry.person, entry.digest) not in present:
            present.add((entry.person, entry.digest))
            new.append((entry._replace(enrolled=True), pixels))
    notices = [f"{len(found) - len(new)} of the faces were in the model already."] * (
        len(found) > len(new)
    )
    if not new:
        return replace(model, notes=notes.joined(Notes(notices=tuple(notices))))

    matches = model.match_faces(
        np.stack([face for _, face in new]), 1, model.settings.false_match_rate
    )
    notices += [
        f"{entry.photo} is enrolled as {entry.person}, but already matches {match.person}."
        for (entry, _), match in zip(new, matches, strict=True)
        if match.person not in (None, entry.person)
    ]
    if correcting:  # a later review overrules an earlier one
        renamed = {face.tobytes() for _, face in new}
        overruled = [entry.enrolled and face.tobytes() in renamed for entry, face in old]
        notices += [
            f"{entry.photo} is no longer enrolled as {entry.person}."
            for (entry, _), gone in zip(old, overruled, strict=True)
            if gone
        ]
        old = [face for face, gone in zip(old, overruled, strict=True) if not gone]
    notes = notes.joined(Notes(notices=tuple(notices)))
    return fit(old + new, model.recipe, model.settings, notes, progress)
