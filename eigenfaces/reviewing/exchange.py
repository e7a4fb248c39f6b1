"""Names from the tags of a photo manager into a review, and from a review into sidecars."""

import os
from collections import defaultdict
from contextlib import suppress
from functools import cache

from eigenfaces.choosing import with_face_in
from eigenfaces.core.errors import EigenfacesError, PhotoError, SourceError
from eigenfaces.core.faces import Face
from eigenfaces.core.geometry import Box, holds_face
from eigenfaces.core.names import folded
from eigenfaces.inputs.folders import sidecars_of
from eigenfaces.inputs.tags import tags_of
from eigenfaces.loader import Loaded
from eigenfaces.report.sidecars import write_names
from eigenfaces.reviewing.collection import Collection, State
from eigenfaces.scanning import stamp_of
from eigenfaces.storage import index


def take_tags(collection: Collection) -> tuple[str, ...]:
    """Name the unanswered faces of new photos and changed sidecars. Returns notices.

    Tags that we wrote may be mere guesses, so they are not taken.
    """
    with index.opened(collection.index) as stored:
        seen = dict(stored.db.execute("SELECT id, tags FROM photos"))
    may_have = cache(_may_have_sidecars)  # one look at a folder saves two at each of its photos
    stamps = {
        n: "".join(map(stamp_of, sidecars_of(path))) if may_have(os.path.dirname(path)) else ""
        for n, (path, _) in collection.photos.items()
    }
    new = {number: stamp for number, stamp in stamps.items() if seen.get(number) != stamp}
    in_photo = defaultdict(list)
    for number, spot in collection.spots.items() if new else ():
        in_photo[spot.digest].append(number)
    states, notices = {}, []
    people = collection.people()
    spellings = {folded(person): person for person in people}  # a tag's case makes no new person
    for path, digest in map(collection.photos.__getitem__, new):
        try:
            for tag in (tag for tag in tags_of(path) if not tag.ours):
                face = _face_in(collection, tag.box, Loaded(path, [], digest), in_photo[digest])
                if face is not None and collection.state(face) == State():
                    known = spellings.setdefault(folded(tag.name), tag.name)
                    states[face] = State(tag.name if tag.name in people else known)
        except (SourceError, PhotoError) as error:
            notices.append(f"{error}, so its tags were not read.")
    collection.answer(states, f"Took {len(states)} names from the photos' tags")
    with index.opened(collection.index) as stored:
        stored.db.executemany(
            "UPDATE photos SET tags = ? WHERE id = ?", ((s, n) for n, s in new.items())
        )
    return *notices, *[f"Took {len(states)} names from the photos' tags."] * bool(states)


def write_tags(collection: Collection) -> tuple[int, list[str]]:
    """Write the confirmed names. Returns how many sidecars changed, and why others could not."""
    named: dict[str, list[tuple[str, Box]]] = defaultdict(list)
    with collection.lock:
        for face, (digest, box) in collection.spots.items():
            if box and (person := collection.state(face).person):
                named[digest].append((person, box))
    changed, problems = 0, []
    for path, digest in collection.photos.values():
        try:
            changed += write_names(path, named.get(digest, []))
        except EigenfacesError as error:
            problems.append(str(error))
    return changed, problems


def _may_have_sidecars(folder: str) -> bool:
    with suppress(OSError):
        return any(name.lower().endswith(".xmp") for name in os.listdir(folder))
    return True


def _face_in(collection: Collection, region: Box, photo: Loaded, faces: list[int]) -> int | None:
    for face in faces:
        if (box := collection.spots[face].box) and holds_face(region, box):
            return face
    missed: list[Face] = with_face_in(region, photo, collection.recipe).faces
    return collection.add(photo.digest, missed[0]) if missed else None
