"""The names that a model already holds: which faces have them, and which are in doubt."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import reduce

import numpy as np

from eigenfaces.core.faces import Entry, Face, FaceSet, Place
from eigenfaces.core.geometry import SAME_PLACE, Box, overlap
from eigenfaces.core.names import folded
from eigenfaces.features.copies import close_likeness
from eigenfaces.loader import Loaded
from eigenfaces.matching.scoring import Doubts

_SAME_CUT = 0.9  # likeness: two finders' cuts of one face pass it, and those of two faces do not


def held_as(photo: Loaded, known: FaceSet) -> list[list[int]]:
    """For each face of a photo, the indices under which `known` holds that very face."""
    held: list[list[int]] = [[] for _ in photo.faces]
    for index in known.by_digest.get(photo.digest, ()) if photo.faces else ():
        if (box := known.entries[index].box) is not None:
            number = pointed_at(photo.faces, box)
        else:  # from format 1, which kept no places
            cuts = np.stack([face.pixels for face in photo.faces])
            likeness = close_likeness(cuts, known.pixels[[index] * len(cuts)])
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


def paths_naming(forgotten: Collection[str], faces: FaceSet) -> tuple[str, ...]:
    """A notice for each photo whose path seems to hold a forgotten name, as bob/with-ann.jpg."""

    def words(text: str) -> str:
        return " " + " ".join(re.findall(r"[^\W_]+", folded(text))) + " "

    notices = []
    for name in sorted(name for name in forgotten if any(map(str.isalpha, name))):
        sought = words(name)
        longer = [other for other in map(words, faces.people) if sought in other]
        for entry in faces.entries:
            # Jane Doe Smith's own name is no trace of Jane Doe.
            rest = reduce(
                lambda path, other: path.replace(other, " / "), longer, words(entry.photo)
            )
            if sought in rest:
                notices.append(
                    f"The model keeps the path {entry.photo}, a photo of {entry.person}, which "
                    f"seems to name {name}. 'eigenfaces forget --photo' takes that photo out."
                )
    return tuple(notices)


def twin_notices(people: Sequence[str]) -> tuple[str, ...]:
    """A notice for each set of names that differ only in case."""
    twins = defaultdict(list)
    for person in people:
        twins[folded(person)].append(person)
    return tuple(
        f"{' and '.join(names)} count as different people. If they are one, give them one name."
        for names in twins.values()
        if len(names) > 1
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
