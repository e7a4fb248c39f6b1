"""Fit a model again after its faces or names have changed."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eigenfaces.core.faces import FaceSet, LabeledFace
from eigenfaces.core.results import Notes
from eigenfaces.core.space import Signatures
from eigenfaces.features.copies import near_copy_numbers
from eigenfaces.model import Model
from eigenfaces.parallel.batches import Progress
from eigenfaces.trainer import fit, matcher_of, with_notes

# Among this many faces, a few more hardly move the components.
LARGE = 5000
_MOST_ADDED = 0.05  # of the faces


def refit(
    model: Model,
    labeled: Sequence[LabeledFace],
    notes: Notes | None = None,
    progress: Progress | None = None,
) -> Model:
    """The model of these faces.

    A large model that gains only a few faces keeps its components and its estimate. One that
    loses a face never does, so nothing stays of what was taken out.
    """
    if len(model.faces) >= LARGE:
        faces = FaceSet.of(labeled)
        rows = {key: row for row, key in enumerate(_keys(model.faces))}
        keys = _keys(faces)
        added = model.added_since_fit + sum(key not in rows for key in keys)
        if rows.keys() <= set(keys) and added <= _MOST_ADDED * len(faces):
            grown = _in_the_same_space(model, faces, [rows.get(key, -1) for key in keys])
            return with_notes(replace(grown, added_since_fit=added), notes)
    return fit(labeled, model.recipe, model.settings, notes, progress)


def _keys(faces: FaceSet) -> list[tuple[object, ...]]:
    """What tells each face, whatever its name."""
    return [
        (e.digest, e.box, crop.tobytes())
        for e, crop in zip(faces.entries, faces.pixels, strict=True)
    ]


def _in_the_same_space(model: Model, faces: FaceSet, rows: list[int]) -> Model:
    """`rows` has each face's index in the model, or -1 for a new one."""
    space, old, scoring = model.matcher.space, model.matcher.gallery, model.matcher.scoring
    coordinates, residuals, vagueness = (part[rows] for part in (*old.signatures, old.vagueness))
    if len(new := np.flatnonzero(np.less(rows, 0))):
        described = model.settings.describer.describe_all(faces.cuts(model.recipe.frame)[new])
        coordinates[new], residuals[new] = space.project(described.rows)
        vagueness[new] = described.vagueness
    gallery = old._replace(
        signatures=Signatures(coordinates, residuals),
        vagueness=vagueness,
        labels=faces.labels,
        weights={},
    )
    matcher = matcher_of(space, gallery, near_copy_numbers(faces.pixels, faces.labels), scoring)
    return replace(model, faces=faces, matcher=matcher)
