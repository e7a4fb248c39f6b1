"""Change who a model knows, from the model alone. Each change fits a new model."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from eigenfaces.choosing import choose_faces, load_labeled
from eigenfaces.core.errors import ModelError, OptionError, PhotoError, SourceError
from eigenfaces.core.faces import LabeledFace, Place, row_digest
from eigenfaces.core.names import typed_name
from eigenfaces.core.options import LEAST_MIN_FACE, check_count
from eigenfaces.core.recipe import Detect, Recipe
from eigenfaces.core.results import Notes
from eigenfaces.inputs.confirmed import confirmed_photos
from eigenfaces.inputs.folders import PHOTO_ENDING, PathLike, listing, path_of
from eigenfaces.inputs.photos import Photo
from eigenfaces.inputs.sources import Labeled, with_pointers
from eigenfaces.labeling import held_as, paths_naming, pointed_at, with_held_faces
from eigenfaces.loader import Loaded, load_batch
from eigenfaces.model import Model
from eigenfaces.parallel.batches import Progress
from eigenfaces.refitting import refit
from eigenfaces.trainer import fit


def enroll(
    model: Model,
    name: str,
    photos: Photo | Iterable[Photo],
    *,
    detect: Detect | None = None,
    min_face: int | None = None,
    progress: Progress | None = None,
) -> Model:
    """A model that also has these photos of a new or known person.

    Args:
        name: The person. A face that the model has under another name gets this one.
        photos: Folders, paths, Pillow images, or arrays shaped (height, width[, channels]).
        detect: "auto", "always" or "never" to look for faces. Default: the model's.
        min_face: The narrowest face to look for, in pixels. Default: by the photo's size.
        progress: Called with how much of each phase is done, and of how much.
    """
    name, found = typed_name(name, model.people), listing(photos)
    if name not in model.people and PHOTO_ENDING.search(name) and os.path.isfile(name):
        raise OptionError(f"{name} is a photo; give the person's name before the photos")
    if not found.photos:
        remedy = " ".join(found.notices) or "Give photos, or a folder of them."
        raise PhotoError(f"No photos of {name} were found. {remedy}")
    labeled = with_pointers([Labeled(name, photo) for photo in found.photos])[0]
    larger = _with_photos(model, labeled, model.recipe_with(detect, min_face), progress)
    return replace(larger, notes=Notes(notices=found.notices).joined(larger.notes))


def enroll_from(
    model: Model,
    results: PathLike,
    *,
    new: bool = False,
    detect: Detect | None = None,
    min_face: int | None = None,
    progress: Progress | None = None,
) -> Model:
    """A model that also has the confirmed faces of a CSV from `identify`.

    `results` is that file. A name that the model lacks is refused, unless `new` allows it. The
    other arguments are those of `enroll`.
    """
    labeled = confirmed_photos(Path(results), model.people, new)
    return _with_photos(model, labeled, model.recipe_with(detect, min_face), progress)


def rename(model: Model, old: str, new: str, *, progress: Progress | None = None) -> Model:
    """A model in which `old` is called `new`. If somebody has that name, the two are merged."""
    (old,) = model.known([old])
    new = typed_name(new, model.people.keys() - {old})
    if new == old:
        return model
    faces = model.faces.items()
    renamed = [
        face._replace(entry=face.entry._replace(person=new, added_later=True))
        for face in faces
        if face.entry.person == old
    ]
    others = [face for face in faces if face.entry.person != old]
    return refit(model, with_answers(others, renamed), progress=progress)


def with_answers(faces: Iterable[LabeledFace], answers: Iterable[LabeledFace]) -> list[LabeledFace]:
    """Each answer in turn takes the place of that very face. One without a name takes it out."""
    photos: dict[str, list[LabeledFace]] = defaultdict(list)
    for face in faces:
        photos[face.entry.digest].append(face)
    for answer in answers:
        others = [face for face in photos[answer.entry.digest] if not _is_same(face, answer)]
        photos[answer.entry.digest] = others + [answer] * bool(answer.entry.person)
    return [face for own in photos.values() for face in own]


def forget(
    model: Model,
    *names: str,
    photo: Photo | None = None,
    face: int | None = None,
    progress: Progress | None = None,
) -> Model:
    """The model that these people were never in.

    Args:
        photo: Forget only the faces of this photo, and with `names` only those people's.
        face: Of that photo only this face, by its number in the rows of `identify`.
    """
    people = model.known(names)
    entries = model.faces.entries
    chosen = (
        range(len(entries)) if photo is None and face is None else _faces_of(model, photo, face)
    )
    gone = {i for i in chosen if entries[i].person in people or (photo is not None and not names)}
    if photo is not None and not gone:
        raise ModelError(f"The model holds no such face of {path_of(photo) or 'that photo'}.")
    kept = [one for index, one in enumerate(model.faces.items()) if index not in gone]
    if not kept:
        raise ModelError("That would leave nobody. To erase everyone, delete the model file.")
    smaller = fit(kept, model.recipe, model.settings, progress=progress)
    left = paths_naming(model.people.keys() - smaller.people.keys(), smaller.faces)
    return replace(smaller, notes=Notes(notices=left).joined(smaller.notes))


def _is_same(a: LabeledFace, b: LabeledFace) -> bool:
    """Of two faces of one photo. Those of format 1 have no box, and are known by their crop."""
    if a.entry.box and b.entry.box:
        return a.entry.may_be_at(b.entry.box)
    return a.pixels.tobytes() == b.pixels.tobytes()


def _faces_of(model: Model, photo: Photo | None, number: int | None) -> Sequence[int]:
    """The indices of a photo's faces in the model. A photo that is gone is known by its path."""
    if photo is None:
        raise OptionError("a face's number needs its photo")
    (loaded,) = load_batch([photo], model.recipe)
    if number is not None:
        check_count("face", number, 1)
        if loaded.error:
            loaded.first_face()  # raises
        held = held_as(with_held_faces(loaded, model.faces), model.faces)
        return held[number - 1] if number <= len(held) else []
    path, entries = os.path.abspath(path_of(photo) or ""), model.faces.entries
    by_path = (i for i, entry in enumerate(entries) if os.path.abspath(entry.photo) == path)
    return model.faces.by_digest.get(loaded.digest) or list(by_path)


def _with_photos(
    model: Model,
    photos: Sequence[Labeled],
    recipe: Recipe,
    progress: Progress | None,
) -> Model:
    """The latest word on a face holds: it replaces any name that the model had for that face."""
    searched = load_labeled(photos, [photo.photo for photo in photos], recipe, progress)
    for photo, result in zip(photos, searched, strict=True):
        if photo.digest and not result.error and photo.digest != row_digest(result.digest):
            raise SourceError(
                f"{photo.origin}: {path_of(photo.photo)} is not the picture that identify saw. "
                "Nothing was enrolled. Run this in the folder where identify ran or, if the "
                "photo was changed since, identify it again."
            )
    loaded = [
        _with_its_face(recipe, photo, with_held_faces(result, model.faces))
        for photo, result in zip(photos, searched, strict=True)
    ]
    found, notes = choose_faces(photos, loaded, recipe, model.faces)
    if not found:
        raise PhotoError(f"Nothing to enroll ({notes.skipped[0].file}: {notes.skipped[0].reason}).")

    old = model.faces
    held: dict[Place, list[int]] = {
        (photo.digest, face.box): indices
        for photo in loaded
        for face, indices in zip(photo.faces, held_as(photo, old), strict=True)
    }
    new, overruled = [], set()
    for place, face in _by_place(found).items():
        entry, indices = face.entry, held[place]
        if {old.entries[index].person for index in indices} != {entry.person}:
            new.append(face._replace(entry=entry._replace(added_later=True)))
            overruled.update(indices)
    notices = []
    if len(found) > len(new):
        notices.append(f"{len(found) - len(new)} of the faces were in the model already.")
    if not new:
        return replace(model, notes=notes.joined(Notes(notices=tuple(notices))))

    comparison = model.compare(new)
    named = comparison.named(model.settings.false_match_rate)
    for (entry, *_), nearest, matches in zip(new, comparison.nearest, named, strict=True):
        before = {old.entries[index].person for index in held[entry.digest, entry.box]}
        for person in sorted(before - {entry.person}):
            notices.append(f"{entry.photo}: the face of {person} is now {entry.person}.")
        if matches and not before and old.people[nearest] != entry.person:
            notices.append(
                f"{entry.photo} is enrolled as {entry.person}, "
                f"but already matches {old.people[nearest]}."
            )
    kept = [face for index, face in enumerate(old.items()) if index not in overruled]
    notes = notes.joined(Notes(notices=tuple(notices)))
    return refit(model, kept + new, notes, progress)


def _with_its_face(recipe: Recipe, photo: Labeled, loaded: Loaded) -> Loaded:
    """A row may come from a search for smaller faces than ours. Its box says how small."""
    if isinstance(photo.face, tuple) and pointed_at(loaded.faces, photo.face) is None:
        width = max(LEAST_MIN_FACE, int(0.8 * max(photo.face[2:])))
        return load_batch([photo.photo], recipe._replace(min_face=width))[0]
    return loaded


def _by_place(faces: list[LabeledFace]) -> dict[Place, LabeledFace]:
    """Each face once. One face cannot be given two names."""
    places: dict[Place, LabeledFace] = {}
    for face in faces:
        first = places.setdefault((face.entry.digest, face.entry.box), face).entry
        if first.person != face.entry.person:
            raise SourceError(
                f"One face of {first.photo} is confirmed both as {first.person} and as "
                f"{face.entry.person}. Keep one of those rows."
            )
    return places
