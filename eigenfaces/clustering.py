"""Group the faces of an unlabeled collection by person."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from eigenfaces.core.errors import SourceError
from eigenfaces.core.faces import Cuts, row_digest
from eigenfaces.core.geometry import Box
from eigenfaces.core.recipe import Detect
from eigenfaces.features.copies import copy_pairs
from eigenfaces.features.describer import Describer
from eigenfaces.finding.framing import choose_recipe
from eigenfaces.inputs.folders import PathLike, expand
from eigenfaces.inputs.photos import Photo
from eigenfaces.loader import load_batch
from eigenfaces.matching.cosine_scoring import CosineScoring
from eigenfaces.matching.groups import MAX_FACES, group_faces
from eigenfaces.matching.neighbors import linked_parts
from eigenfaces.parallel.batches import BATCH, Progress, each_in_batches
from eigenfaces.scanning import load_indexed
from eigenfaces.settings import Settings
from eigenfaces.storage.places import has_index, index_of


@dataclass(frozen=True)
class Grouped:
    """A row of `cluster`: one face, or a photo that gave none."""

    file: str | None
    face: int | None
    box: Box | None
    group: int | None
    status: Literal["grouped", "alone", "no-face", "error"]
    error: str | None = None
    digest: str | None = None  # of the photo's pixels


def cluster(
    photos: Photo | Iterable[Photo],
    *,
    detect: Detect = "auto",
    min_face: int | None = None,
    embedding: PathLike | None = None,
    model: PathLike | None = None,
    progress: Progress | None = None,
) -> list[Grouped]:
    """Group the faces of unlabeled photos by person, without being told how many there are.

    Group 1 is the largest. A face that is like no other has the group None.

    Args:
        photos: Folders, paths, Pillow images, or arrays shaped (height, width[, channels]).
        detect: "auto", "always" or "never" to look for faces.
        min_face: The narrowest face to look for, in pixels. Default: by the photo's size.
        embedding: The ONNX file of a face network to describe the faces with.
        model: A model's path. Photos that the index beside it has are not read again.
        progress: Called with how much of each phase is done, and of how much.
    """
    photos = expand(photos)
    _check_amount(len(photos), "photos")
    settings = Settings.of(detect=detect, min_face=min_face, embedding=embedding)
    recipe = choose_recipe(photos, settings.framing)
    load = partial(load_indexed, index_of(model)) if model and has_index(model) else load_batch
    loaded = list(each_in_batches(lambda batch: load(batch, recipe), photos, BATCH, progress))
    # In order of content, so that the groups and their numbers do not depend on file names.
    order = sorted(
        (photo.digest, number, index)
        for index, photo in enumerate(loaded)
        for number in range(len(photo.faces))
    )
    _check_amount(len(order), "faces")
    faces = [loaded[index].faces[number] for _, number, index in order]
    numbers = (
        _group_numbers(
            Cuts.of(faces, recipe.frame),
            [index for *_, index in order],
            settings.describer,
            progress,
        )
        if faces
        else []
    )
    groups = {(index, n): group for (_, n, index), group in zip(order, numbers, strict=True)}
    rows = []
    for index, photo in enumerate(loaded):
        for number, face in enumerate(photo.faces):
            group = groups[index, number]
            rows.append(
                Grouped(
                    photo.file,
                    number + 1,
                    face.box,
                    group,
                    "grouped" if group else "alone",
                    digest=row_digest(photo.digest),
                )
            )
        if not photo.faces:
            rows.append(
                Grouped(
                    photo.file, None, None, None, "error" if photo.error else "no-face", photo.error
                )
            )
    return rows


def _group_numbers(
    faces: Cuts, photos: list[int], describer: Describer, progress: Progress | None
) -> list[int | None]:
    """1 for the largest group, 2 for the next; None for a face on its own. Copies count once."""
    originals = linked_parts(len(faces), copy_pairs(faces.pixels))
    distinct, of_distinct = np.unique(originals, return_inverse=True)
    described, scoring = describer.describe_packed(faces[distinct], progress), describer.scoring
    assert isinstance(scoring, CosineScoring)
    groups = group_faces(described, np.take(photos, distinct), scoring.strangers, progress)
    counted = np.bincount(groups)
    groups = groups[of_distinct]
    ranks = np.argsort(np.argsort(-np.bincount(groups) * (counted > 1), kind="stable"))
    return [int(ranks[group]) + 1 if counted[group] > 1 else None for group in groups]


def _check_amount(amount: int, what: str) -> None:
    if amount > MAX_FACES:
        raise SourceError(
            f"{amount:,} {what} is over the limit of {MAX_FACES:,} for clustering. Cluster a part, "
            "train on the groups, and identify the rest."
        )
