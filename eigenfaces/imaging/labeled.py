"""From labeled photos to labeled faces: one a photo, with a note on every exception."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from eigenfaces.core.arrays import Array, unit
from eigenfaces.core.faces import Entry, FaceSet
from eigenfaces.core.geometry import Box
from eigenfaces.core.results import Notes, Skipped
from eigenfaces.imaging.blur import pooling
from eigenfaces.imaging.files import path_of
from eigenfaces.imaging.loader import Loaded
from eigenfaces.imaging.locate import Face
from eigenfaces.imaging.sources import Labeled
from eigenfaces.imaging.texture import textures

LabeledFace = tuple[Entry, Array]

_CLEAR_LEAD = 0.08  # in cosine, for a face to be preferred to the most prominent one
_MOST_REFERENCES = 20
_TWIN_CORRELATION = 0.98


def choose_faces(
    photos: Sequence[Labeled], loaded: Sequence[Loaded], known: Sequence[LabeledFace] = ()
) -> tuple[list[LabeledFace], Notes]:
    """Of several faces, take the most prominent, unless another is clearly the named person."""
    references: dict[str, list[Array]] = defaultdict(list)
    for entry, pixels in known:
        references[entry.person].append(pixels)
    for photo, result in zip(photos, loaded, strict=True):
        if len(result.faces) == 1:
            references[photo.person].append(result.faces[0].pixels)

    faces, skipped, notices = [], [], []
    for number, (photo, result) in enumerate(zip(photos, loaded, strict=True), 1):
        file = path_of(photo.photo) or f"<image {number}>"
        if result.error:
            reason = f"{result.error} ({photo.origin})" if photo.origin else result.error
            skipped.append(Skipped(file, reason, unreadable=True))
        elif not result.faces:
            skipped.append(Skipped(file, "no face found"))
        elif photo.face is not None:
            if face := _pointed_at(result.faces, photo.face):
                faces.append((Entry(photo.person, file, result.digest), face.pixels))
            else:
                skipped.append(Skipped(file, f"no face where {photo.origin} has one"))
        else:
            options = [face.pixels for face in result.faces]
            chosen = _likeliest(options, references[photo.person])
            faces.append((Entry(photo.person, file, result.digest), options[chosen]))
            if len(options) > 1:
                which = f"one most like {photo.person}" if chosen else "most prominent one"
                notices.append(f"{file} has {len(options)} faces; used the {which}.")
    return faces, Notes(tuple(skipped), tuple(notices))


def _pointed_at(faces: list[Face], which: Box | int) -> Face | None:
    if isinstance(which, int):
        return faces[which - 1] if which <= len(faces) else None
    nearest = max(faces, key=lambda face: _overlap(face.box, which))
    return nearest if _overlap(nearest.box, which) > 0.4 else None


def _overlap(a: Box, b: Box) -> float:
    """Intersection over union."""
    width, height = (
        max(0, min(a[i] + a[i + 2], b[i] + b[i + 2]) - max(a[i], b[i])) for i in (0, 1)
    )
    return width * height / max(1, a[2] * a[3] + b[2] * b[3] - width * height)


def _likeliest(options: list[Array], references: list[Array]) -> int:
    if len(options) == 1 or not references:
        return 0
    vectors = textures(np.stack(options + references[:_MOST_REFERENCES])).vectors
    cosines = vectors[: len(options)] @ unit(vectors[len(options) :].mean(axis=0))
    cosines[0] += _CLEAR_LEAD
    return int(cosines.argmax())


def conflicts(faces: FaceSet) -> tuple[str, ...]:
    """A notice for each face that is filed under several names."""
    copies: dict[int, list[Entry]] = defaultdict(list)
    for entry, pixels in faces.items():
        copies[hash(pixels.tobytes())].append(entry)
    return tuple(
        "The same face is filed under different names: "
        + ", ".join(f"{entry.photo} as {entry.person}" for entry in entries)
        + ". Remove the wrong one."
        for entries in copies.values()
        if len({entry.person for entry in entries}) > 1
    )


def twins(faces: FaceSet) -> Array:
    """Number the distinct photos 0, 1, ...: a person's copies and mirrors share a number."""
    # Blurred, because a copy or a mirror is aligned a fraction of a pixel differently.
    rows, columns = (pooling(side, 16, side / 32) for side in faces.pixels.shape[1:])
    firsts = []
    counts = np.bincount(faces.labels)
    for end, count in zip(np.cumsum(counts), counts, strict=True):
        own = rows @ faces.pixels[end - count : end].astype(np.float32) @ columns.T
        own -= own.mean(axis=(1, 2), keepdims=True)
        plain, mirrored = (unit(side.reshape(count, -1)) for side in (own, own[..., ::-1]))
        for start in range(0, count, 500):
            some = plain[start : start + 500].T
            alike = np.maximum(plain @ some, mirrored @ some) > _TWIN_CORRELATION
            alike[start:][np.diag_indices(some.shape[1])] = True
            firsts.append(end - count + alike.argmax(axis=0))
    return np.unique(np.concatenate(firsts), return_inverse=True)[1]
