"""A saved model as a training source: its faces are cut again from their photos."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from eigenfaces.core.faces import Entry, Face, FaceSet, LabeledFace
from eigenfaces.core.geometry import Detection
from eigenfaces.core.recipe import Recipe
from eigenfaces.core.results import Notes, Skipped
from eigenfaces.inputs.photos import Picture, try_read
from eigenfaces.labeling import held_as
from eigenfaces.loader import cut_faces, load_batch
from eigenfaces.parallel.batches import BATCH, Progress, each_in_batches
from eigenfaces.storage import schema, store


class OldFace(NamedTuple):
    face: LabeledFace
    recipe: Recipe  # that it was cut with
    path: str  # where its photo should be


def old_faces(model: str) -> list[OldFace]:
    """A relative path counts from the working folder, or else from the model's."""
    with store.reading(Path(model)) as contents:
        _, recipe, faces = schema.decode_source(contents)
    found = []
    for face in faces.items():
        places = face.entry.photo, os.path.join(os.path.dirname(model), face.entry.photo)
        path = next(filter(os.path.isfile, places), places[0])
        found.append(OldFace(face, recipe, os.path.abspath(path)))
    return found


def cut_again(
    faces: Sequence[OldFace], recipe: Recipe, progress: Progress | None
) -> tuple[list[LabeledFace], Notes]:
    """A face whose photo is gone keeps its old crop if that still serves, or else is skipped."""
    kept, skipped, notices = [], [], []
    again = each_in_batches(
        lambda some: [_again(old, recipe) for old in some], faces, BATCH, progress
    )
    for old, new in zip(faces, again, strict=True):
        entry = old.face.entry
        if isinstance(new, Face):
            kept.append(
                LabeledFace(entry._replace(box=new.box, pose=new.pose), new.pixels, new.vector)
            )
        elif recipe.cuts_like(old.recipe) and not recipe.measurer:
            kept.append(old.face._replace(vector=None))
            notices.append(f"{entry.photo}: {new}. Kept the model's crop of {entry.person}.")
        else:
            skipped.append(
                Skipped(entry.photo, f"{new}, so a face of {entry.person} is lost", True)
            )
    return kept, Notes(tuple(skipped), tuple(notices))


def _again(old: OldFace, recipe: Recipe) -> Face | str:
    """The face, or why it cannot be cut."""
    picture = try_read(old.path) if os.path.isfile(old.path) else "the photo is gone"
    if not isinstance(picture, Picture):
        return picture
    if picture.digest != old.face.entry.digest:
        return "the photo has changed"
    place: Entry | Face | None = old.face.entry
    if old.face.entry.box is None:  # format 1 kept no places
        (photo,) = load_batch([old.path], old.recipe, [picture])
        held = held_as(photo, FaceSet.of([old.face]))
        place = next(
            (face for face, indices in zip(photo.faces, held, strict=True) if indices), None
        )
    if place and place.box and place.box != (0, 0, *picture.full_size):
        return cut_faces(picture, [Detection(place.box, place.pose)], recipe)[0]
    # Whether a crop is aligned or taken as it is depends on the new recipe.
    faces = load_batch([old.path], recipe, [picture])[0].faces if place else []
    return faces[0] if faces else "its face is not found again"
