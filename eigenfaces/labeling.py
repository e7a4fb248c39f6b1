"""Which face carries which name: in training photos, and in photos that a model already holds."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from eigenfaces.arrays import unit
from eigenfaces.core.faces import Cuts, Entry, Face, FaceSet, LabeledFace, Place
from eigenfaces.core.geometry import SAME_PLACE, Box, overlap
from eigenfaces.core.recipe import Recipe
from eigenfaces.core.results import Notes, Skipped
from eigenfaces.features import describer_of
from eigenfaces.features.copies import close_likeness
from eigenfaces.inputs.folders import path_of
from eigenfaces.inputs.sources import Labeled
from eigenfaces.loader import Loaded
from eigenfaces.matching.scoring import Doubts

_CLEAR_LEAD = 0.08  # in cosine, for a face to be preferred to the most prominent one
_MOST_REFERENCES = 20
_SAME_CUT = 0.9  # likeness: two finders' cuts of one face pass it, and those of two faces do not


def choose_faces(
    photos: Sequence[Labeled],
    loaded: Sequence[Loaded],
    recipe: Recipe,
    known: FaceSet | None = None,
) -> tuple[list[LabeledFace], Notes]:
    """One face of each photo, with a note on every exception.

    Of several faces it takes the most prominent, unless another is clearly the named person, or
    `known` has it as somebody else.
    """
    references: dict[str, list[Face | LabeledFace]] = defaultdict(list)
    for held in known.items() if known else ():
        references[held.entry.person].append(held)
    for photo, result in zip(photos, loaded, strict=True):
        if len(result.faces) == 1:
            references[photo.person].append(result.faces[0])

    faces, skipped, notices = [], [], []
    for number, (photo, result) in enumerate(zip(photos, loaded, strict=True), 1):
        file, face = path_of(photo.photo) or f"<image {number}>", None
        if result.error:
            reason = f"{result.error} ({photo.origin})" if photo.origin else result.error
            skipped.append(Skipped(file, reason, unreadable=True))
        elif not result.faces:
            skipped.append(Skipped(file, "no face found"))
        elif photo.face is not None:
            if (index := pointed_at(result.faces, photo.face)) is None:
                skipped.append(Skipped(file, f"no face where {photo.origin} has one"))
            else:
                face = result.faces[index]
        else:
            face = _likeliest(
                _unclaimed(result, photo.person, known), references[photo.person], recipe
            )
            if len(result.faces) > 1:
                first = face is result.faces[0]
                which = "most prominent one" if first else f"one most like {photo.person}"
                notices.append(f"{file} has {len(result.faces)} faces; used the {which}.")
        if face:
            entry = Entry(photo.person, file, result.digest, box=face.box, pose=face.pose)
            faces.append(LabeledFace(entry, face.pixels, face.vector))
    return faces, Notes(tuple(skipped), tuple(notices))


def held_as(photo: Loaded, known: FaceSet) -> list[list[int]]:
    """For each face of a photo, the indices under which `known` holds that very face."""
    held: list[list[int]] = [[] for _ in photo.faces]
    for index in known.by_digest.get(photo.digest, ()) if photo.faces else ():
        if (box := known.entries[index].box) is not None:
            number = pointed_at(photo.faces, box)
        else:  # from format 1, which kept no places
            likeness = [close_likeness(face.pixels, known.pixels[index]) for face in photo.faces]
            number = int(np.argmax(likeness)) if max(likeness) > _SAME_CUT else None
        if number is not None:
            held[number].append(index)
    return held


def with_held_faces(photo: Loaded, known: FaceSet) -> Loaded:
    """With the faces that `known` holds and the search missed, such as those that a user drew."""
    faces = list(photo.faces)
    for index in known.by_digest.get(photo.digest, ()):
        box, pose = known.entries[index].box, known.entries[index].pose
        if box and pointed_at(faces, box) is None:
            vector = None if known.vectors is None else known.vectors[index]
            faces.append(Face(known.pixels[index], box, pose, vector))
    return photo._replace(faces=faces)


def conflicts(faces: FaceSet) -> tuple[str, ...]:
    """A notice for each face that is filed under several names."""
    names: dict[Place, list[Entry]] = defaultdict(list)
    for entry in faces.entries:
        if entry.box:
            names[entry.digest, entry.box].append(entry)
    return tuple(
        "The same face is filed under different names: "
        + ", ".join(f"{entry.photo} as {entry.person}" for entry in entries)
        + ". Remove the wrong one."
        for entries in names.values()
        if len({entry.person for entry in entries}) > 1
    )


def doubt_notices(faces: FaceSet, doubts: Doubts) -> tuple[str, ...]:
    names = [
        f"{faces.people[a]} and {faces.people[b]} look like one person. If so, give them one name."
        for a, b in doubts.same_people
    ]
    odd = [
        f"{entry.photo} looks unlike the other photos of {entry.person}. Check that it shows them."
        for entry in map(faces.entries.__getitem__, doubts.odd_faces)
    ]
    return *names, *odd


def pointed_at(faces: list[Face], which: Box | int) -> int | None:
    """The index of the face that has this box, or this number from 1."""
    if isinstance(which, int):
        return which - 1 if which <= len(faces) else None
    overlaps = [overlap(face.box, which) for face in faces]
    return int(np.argmax(overlaps)) if max(overlaps, default=0) > SAME_PLACE else None


def _unclaimed(photo: Loaded, person: str, known: FaceSet | None) -> list[Face]:
    """The faces that are not known as somebody else, or all if that leaves none."""
    if known is None:
        return photo.faces
    return [
        face
        for face, held in zip(photo.faces, held_as(photo, known), strict=True)
        if all(known.entries[index].person == person for index in held)
    ] or photo.faces


def _likeliest(faces: list[Face], references: list[Face | LabeledFace], recipe: Recipe) -> Face:
    if len(faces) == 1 or not references:
        return faces[0]
    cuts = Cuts.of([*faces, *references[:_MOST_REFERENCES]], recipe.frame)
    rows = describer_of("robust").describe(cuts).rows if cuts.vectors is None else cuts.vectors
    cosines = rows[: len(faces)] @ unit(rows[len(faces) :].mean(axis=0))
    cosines[0] += _CLEAR_LEAD
    return faces[int(cosines.argmax())]
