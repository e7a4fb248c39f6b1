"""Compare faces without a gallery: two photos, or a whole unlabeled collection."""

from collections.abc import Iterable

import numpy as np

from eigenfaces.core.errors import SourceError
from eigenfaces.core.parallel import Progress
from eigenfaces.core.recipe import Detect, Recipe
from eigenfaces.core.results import Grouped, Verdict
from eigenfaces.core.settings import DEFAULT_RATE, Settings, check_rate
from eigenfaces.imaging.files import expand
from eigenfaces.imaging.loader import load_all, load_batch
from eigenfaces.imaging.read import Photo
from eigenfaces.imaging.survey import survey
from eigenfaces.imaging.texture import pair_textures, textures_in_batches
from eigenfaces.matching.cluster import MAX_FACES, group_numbers
from eigenfaces.matching.tail import pair_calibration
from eigenfaces.model import Model


def verify(
    a: Photo,
    b: Photo,
    *,
    model: Model | None = None,
    false_match_rate: float | None = None,
    detect: Detect | None = None,
) -> Verdict:
    """Whether the most prominent faces of two photos are one person.

    A model lends its false match rate and, if it is robust, its way of cutting faces.
    """
    rate = model.settings.false_match_rate if model else DEFAULT_RATE
    rate = rate if false_match_rate is None else false_match_rate
    check_rate(rate)
    if model is not None and model.settings.method == "robust":
        recipe = model.recipe._replace(detect=detect or model.recipe.detect)
    else:
        recipe = survey([a, b], Settings(detect=detect or "auto"))
    photos = load_batch([a, b], recipe)
    first, second = (photo.first_face() for photo in photos)
    vectors, weights = pair_textures(np.stack([first.pixels, second.pixels]))
    cosine = float(vectors[0] @ vectors[1])
    chance = pair_calibration().false_match_rate(cosine * float(weights.prod()))
    counts = len(photos[0].faces), len(photos[1].faces)
    return Verdict(
        chance <= rate, round(max(0.0, 1 - cosine), 4), chance, (first.box, second.box), counts
    )


def cluster(
    photos: Photo | Iterable[Photo], *, detect: Detect = "auto", progress: Progress | None = None
) -> list[Grouped]:
    """Group the faces of unlabeled photos by person, without being told how many there are.

    Group 1 is the largest. A face that is like no other has the group None.
    """
    photos = expand(photos)
    _check_amount(len(photos), "photos")
    recipe: Recipe = survey(photos, Settings(detect=detect))
    loaded = list(load_all(photos, recipe, progress))
    # In order of content, so that the groups and their numbers do not depend on file names.
    order = sorted(
        (photo.digest, number, index)
        for index, photo in enumerate(loaded)
        for number in range(len(photo.faces))
    )
    _check_amount(len(order), "faces")
    groups = {}
    if order:
        faces = [loaded[index].faces[n].pixels for _, n, index in order]
        vectors, vagueness = textures_in_batches(faces)
        vectors /= np.sqrt(vagueness)[:, None]
        numbers = group_numbers(vectors, pair_calibration())
        groups = {(index, n): group for (_, n, index), group in zip(order, numbers, strict=True)}
    rows = []
    for index, photo in enumerate(loaded):
        for number, face in enumerate(photo.faces):
            group = groups[index, number]
            rows.append(
                Grouped(photo.file, number + 1, face.box, group, "grouped" if group else "alone")
            )
        if not photo.faces:
            rows.append(
                Grouped(
                    photo.file, None, None, None, "error" if photo.error else "no-face", photo.error
                )
            )
    return rows


def _check_amount(amount: int, what: str) -> None:
    if amount > MAX_FACES:
        raise SourceError(
            f"{amount} {what} is over the limit of {MAX_FACES} for clustering. Cluster a part, "
            "train on the groups, and identify the rest."
        )
