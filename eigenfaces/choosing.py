"""Which face of a training photo is the person's."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from eigenfaces.core.faces import Cuts, Entry, Face, FaceSet, LabeledFace, row_digest
from eigenfaces.core.geometry import Box, holds_face, overlap
from eigenfaces.core.recipe import Recipe
from eigenfaces.core.results import Notes, Skipped
from eigenfaces.features import describer_of
from eigenfaces.finding.finder import in_box
from eigenfaces.finding.scenes import is_face
from eigenfaces.inputs.folders import path_of
from eigenfaces.inputs.photos import Photo, try_read
from eigenfaces.inputs.sources import Labeled
from eigenfaces.labeling import held_as, pointed_at
from eigenfaces.loader import Loaded, cut_faces, load_all
from eigenfaces.parallel.batches import Progress
from eigenfaces.recurring import Choice, meant_faces

AnyFace = Face | LabeledFace

# These bound the time and memory of telling which face is meant.
_MOST_REFERENCES, _MOST_OTHERS = 20, 300


def load_labeled(
    photos: Sequence[Labeled], paths: Sequence[Photo], recipe: Recipe, progress: Progress | None
) -> list[Loaded]:
    """Load each file once. A tagged face that the search missed is looked for in its region."""
    keys = [path_of(path) or number for number, path in enumerate(paths)]
    distinct = dict(zip(keys, paths, strict=True))
    found = dict(zip(distinct, load_all(list(distinct.values()), recipe, progress), strict=True))
    return [
        with_face_in(photo.region, found[key], recipe) if photo.region else found[key]
        for photo, key in zip(photos, keys, strict=True)
    ]


def with_face_in(region: Box, photo: Loaded, recipe: Recipe) -> Loaded:
    """With one more face, if the search found none in the region and there is one."""
    if (
        photo.error
        or photo.file is None
        or any(holds_face(region, face.box) for face in photo.faces)
    ):
        return photo
    picture = try_read(photo.file)
    if (
        isinstance(picture, str)
        or not (face := in_box(picture, region)).pose
        or not is_face(picture, face.pose)
    ):
        return photo
    return photo._replace(faces=[*photo.faces, *cut_faces(picture, [face], recipe)])


def choose_faces(
    photos: Sequence[Labeled],
    loaded: Sequence[Loaded],
    recipe: Recipe,
    known: FaceSet | None = None,
) -> tuple[list[LabeledFace], Notes]:
    """One face of each photo, with a note on every exception.

    Of several faces it takes the one that a row, a tag or a sheet of `cluster` points at. Failing
    that, it takes the one that recurs in the person's photos and that `known` has as nobody else.
    """
    options = [possible_faces(*pair, known) for pair in zip(photos, loaded, strict=True)]
    meant = _meant(photos, loaded, options, recipe, known)
    faces, skipped, notices = [], [], []
    for number, (photo, result) in enumerate(zip(photos, loaded, strict=True)):
        file, face = path_of(photo.photo) or f"<image {number + 1}>", meant.get(number)
        if result.error:
            reason = f"{result.error} ({photo.origin})" if photo.origin else result.error
            skipped.append(Skipped(file, reason, unreadable=True))
        elif not result.faces:
            skipped.append(Skipped(file, "no face found"))
        elif not options[number]:
            pointer = f"the tag of {photo.person}" if photo.region else photo.origin
            skipped.append(Skipped(file, f"no face where {pointer} has one"))
        elif face is None:
            skipped.append(
                Skipped(
                    file, f"cannot tell which of its {len(result.faces)} faces is {photo.person}"
                )
            )
        else:
            entry = Entry(photo.person, file, result.digest, box=face.box, pose=face.pose)
            faces.append(LabeledFace(entry, face.pixels, face.vector))
            if len(options[number]) > 1:
                prominent = result.is_subject(face)
                which = "most prominent one" if prominent else f"one most like {photo.person}"
                notices.append(f"{file} has {len(result.faces)} faces; used the {which}.")
    return faces, Notes(tuple(skipped), tuple(notices))


def possible_faces(photo: Labeled, result: Loaded, known: FaceSet | None = None) -> list[Face]:
    """The faces that may be meant, the most prominent first."""
    if photo.face is not None:
        index = pointed_at(result.faces, photo.face)
        return [] if index is None else [result.faces[index]]
    if region := photo.region:
        inside = [face for face in result.faces if holds_face(region, face.box)]
        return sorted(inside, key=lambda face: -overlap(region, face.box))[:1]
    grouped = {
        pointed_at(result.faces, box)
        for box in (photo.grouped or {}).get(row_digest(result.digest), ())
    }
    return [face for index, face in enumerate(result.faces) if index in grouped] or _unclaimed(
        result, photo.person, known
    )


def _unclaimed(photo: Loaded, person: str, known: FaceSet | None) -> list[Face]:
    """The faces that are not known as somebody else, or all if that leaves none."""
    if known is None:
        return photo.faces
    return [
        face
        for face, held in zip(photo.faces, held_as(photo, known), strict=True)
        if all(known.entries[index].person == person for index in held)
    ] or photo.faces


def _meant(
    photos: Sequence[Labeled],
    loaded: Sequence[Loaded],
    options: list[list[Face]],
    recipe: Recipe,
    known: FaceSet | None,
) -> dict[int, Face]:
    """By the number of each photo for which it can be told."""
    meant = {number: faces[0] for number, faces in enumerate(options) if len(faces) == 1}
    doubtful: dict[str, list[int]] = defaultdict(list)
    for number in (number for number, faces in enumerate(options) if len(faces) > 1):
        doubtful[photos[number].person].append(number)
    if not doubtful:
        return meant
    certain: dict[str, list[AnyFace]] = defaultdict(list)
    for held in known.items() if known else ():
        certain[held.entry.person].append(held)
    for number, face in meant.items():
        certain[photos[number].person].append(face)
    # Other people's faces matter only to a person who is never alone.
    others = certain if doubtful.keys() - certain.keys() and len(certain) <= _MOST_OTHERS else ()
    offers: dict[str, list[tuple[Sequence[AnyFace], bool]]] = {
        person: [
            *((options[n], loaded[n].is_subject(options[n][0])) for n in doubtful.get(person, ())),
            *(([face], True) for face in certain.get(person, [])[:_MOST_REFERENCES]),
        ]
        for person in [*doubtful, *others]
    }
    for person, picks in meant_faces(_as_choices(offers, recipe)).items():
        pairs = zip(doubtful.get(person, ()), picks, strict=False)
        meant |= {number: options[number][pick] for number, pick in pairs if pick is not None}
    return meant


def _as_choices(
    offers: dict[str, list[tuple[Sequence[AnyFace], bool]]], recipe: Recipe
) -> dict[str, list[Choice]]:
    """From each photo's faces, and whether its first stands out, to their rows."""
    photos = [faces for own in offers.values() for faces, _ in own]
    cuts = Cuts.of([face for faces in photos for face in faces], recipe.frame)
    rows = describer_of("robust").describe_all(cuts).rows if cuts.vectors is None else cuts.vectors
    parts = iter(np.split(rows, np.cumsum(list(map(len, photos)))))
    return {
        person: [Choice(next(parts), leads) for _, leads in own] for person, own in offers.items()
    }
