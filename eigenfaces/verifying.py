"""Whether two photos show one person, without a gallery."""

from dataclasses import dataclass

from eigenfaces.core.faces import Cuts
from eigenfaces.core.geometry import Box
from eigenfaces.core.options import DEFAULT_RATE, check_rate
from eigenfaces.core.recipe import Detect
from eigenfaces.finding.framing import choose_recipe
from eigenfaces.inputs.folders import PathLike
from eigenfaces.inputs.photos import Photo
from eigenfaces.loader import load_batch
from eigenfaces.matching.cosine_scoring import CosineScoring
from eigenfaces.model import Model
from eigenfaces.settings import Settings


@dataclass(frozen=True)
class Verdict:
    """The answer of `verify`."""

    same: bool
    distance: float
    false_match_rate: float
    boxes: tuple[Box, Box]  # of the faces that were compared
    faces: tuple[int, int]  # how many each photo has


def verify(
    a: Photo,
    b: Photo,
    *,
    model: Model | None = None,
    false_match_rate: float | None = None,
    detect: Detect | None = None,
    min_face: int | None = None,
    embedding: PathLike | None = None,
) -> Verdict:
    """Compare the most prominent faces of two photos.

    Args:
        a, b: Paths, Pillow images, or arrays shaped (height, width[, channels]).
        model: Lends its false match rate and, unless it is classic, its way of cutting and
            describing faces.
        false_match_rate: The share of pairs of strangers that may pass as one person.
        detect: "auto", "always" or "never" to look for faces.
        min_face: The narrowest face to look for, in pixels. Default: by the photo's size.
        embedding: The ONNX file of a face network to describe the faces with.
    """
    rate = model.settings.false_match_rate if model else DEFAULT_RATE
    rate = rate if false_match_rate is None else false_match_rate
    check_rate(rate)
    if model and isinstance(model.settings.describer.scoring, CosineScoring) and not embedding:
        settings, recipe = model.settings, model.recipe_with(detect, min_face)
    else:
        settings = Settings.of(detect=detect or "auto", min_face=min_face, embedding=embedding)
        recipe = choose_recipe([a, b], settings.framing)
    scoring = settings.describer.scoring
    assert isinstance(scoring, CosineScoring)
    photos = load_batch([a, b], recipe)
    first, second = (photo.first_face() for photo in photos)
    pair = settings.describer.describe(Cuts.of([first, second], recipe.frame))
    (evidence,) = scoring.pair_evidence(pair.take([0]), pair.take([1])).tolist()
    chance = scoring.strangers.calibration(1).false_match_rate(evidence)
    distance = round(max(0.0, 1 - float(pair.rows[0] @ pair.rows[1])), 4)
    counts = len(photos[0].faces), len(photos[1].faces)
    return Verdict(chance <= rate, distance, chance, (first.box, second.box), counts)
