"""`explain` on a model."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np

from eigenfaces.arrays import Array
from eigenfaces.core.errors import ModelError, OptionError
from eigenfaces.core.faces import Cuts
from eigenfaces.core.names import as_name
from eigenfaces.core.options import check_count
from eigenfaces.explaining.attributes import explain_attributes
from eigenfaces.inputs.folders import PathLike
from eigenfaces.inputs.numbers import Decimal
from eigenfaces.inputs.photos import Photo
from eigenfaces.inspecting import gallery_signatures
from eigenfaces.loader import load_batch
from eigenfaces.model import Model
from eigenfaces.stats import describe
from eigenfaces.stats.factors import factor_analysis

MOST_PHOTOS = 400  # in the matrices of photos
MOST_PIXELS = 40_000_000  # over all faces, for the statistics of each pixel


def explain(
    model: Model,
    *,
    photo: Photo | None = None,
    between: tuple[str, str] | None = None,
    attributes: PathLike | None = None,
    components: int | None = None,
    control: str | None = None,
    nominal: Collection[str] = (),
    decimal: Decimal | None = None,
    factors: int | None = None,
    min_face: int | None = None,
) -> dict[str, Any]:
    """The statistics of a model's faces and pixel space. Matrices and faces are numpy arrays."""
    if attributes is None and (components is not None or control or nominal or decimal):
        raise OptionError("components, control, nominal and decimal need attributes or a table")
    check_count("components", 1 if components is None else components, 1)
    faces, space = model.faces, model.pixel_space
    if len(space.eigenvalues) == 0:
        raise ModelError("This model has one photo, so no variance to explain. Enroll another.")
    flat = faces.pixels.reshape(len(faces), -1)
    scores = gallery_signatures(model, "pixel").astype(np.float64)
    shown = describe.sample(len(faces), MOST_PHOTOS)
    described = flat[describe.sample(len(faces), MOST_PIXELS // flat.shape[1])]
    notices = [
        f"{what} use a seeded random sample of {count} of the {len(faces)} photos."
        for what, count in (("The matrices", len(shown)), ("The pixel statistics", len(described)))
        if count < len(faces)
    ]
    scaled = space.scaler.apply(flat[shown]).astype(np.float64)
    correlation = describe.correlation(describe.covariance(flat[shown].T))
    shape = faces.pixels.shape[1:]
    found: dict[str, Any] = {
        "method": model.settings.method,
        "scaling": model.settings.scaling,
        "divisor": "n-1",
        "people": model.people,
        "size": model.recipe.size,
        "eigenvalues": space.eigenvalues,
        "shares": space.shares,
        "total_variance": space.total_variance,
        "photos": [faces.entries[index].photo for index in shown],
        "covariance": scaled @ scaled.T / (len(faces) - 1),
        "correlation": correlation,
        "most_alike": _most_alike(correlation, [faces.entries[index].photo for index in shown]),
        "faces": {name: v.reshape(shape) for name, v in describe.describe(described).items()},
        "map": scores[:, :2],
        "boundary": _boundary(model, scores, between),
        "photo": None if photo is None else _follow(model, photo, min_face),
        "attributes": None,
        "factors": None,
        "notices": notices,
    }
    if attributes is not None:
        leading = scores[:, : components or 10]
        found["attributes"] = explain_attributes(
            model, leading, Path(attributes), control, nominal, decimal
        )
    if factors is not None:
        rows = space.scaler.apply(described).astype(np.float64)
        found["factors"] = factor_analysis(rows - rows.mean(axis=0), factors)
    return found


def _most_alike(correlation: Array, photos: list[str]) -> list[dict[str, Any]]:
    a, b = np.triu_indices(len(photos), 1)
    top = np.argsort(-correlation[a, b], kind="stable")[:3]
    return [{"photos": [photos[a[n]], photos[b[n]]], "r": correlation[a[n], b[n]]} for n in top]


def _boundary(
    model: Model, scores: Array, between: tuple[str, str] | None
) -> dict[str, Any] | None:
    """The nearest-mean rule for two people: the sign of (z - midpoint) . difference."""
    between = between and (as_name(between[0]), as_name(between[1]))
    names = between or sorted(model.people, key=lambda person: -model.people[person])[:2]
    if between and (between[0] == between[1] or not set(between) <= model.people.keys()):
        raise OptionError(f"between needs two different people of the model, not {between}")
    if len(names) < 2:
        return None
    first, second = (scores[model.faces.labels == model.faces.people.index(n)] for n in names)
    midpoint, difference = (first.mean(0) + second.mean(0)) / 2, first.mean(0) - second.mean(0)
    sides = np.r_[first - midpoint, midpoint - second] * difference
    return {
        "people": list(names),
        "midpoint": midpoint,
        "difference": difference,
        "points": [first[:, :2], second[:, :2]],
        "photos": len(sides),
        "right_side_in_two": int((sides[:, :2].sum(axis=1) > 0).sum()),
        "right_side": int((sides.sum(axis=1) > 0).sum()),
    }


def _follow(model: Model, photo: Photo, min_face: int | None) -> dict[str, Any]:
    """Each value on the way from a photo to its answer."""
    (loaded,) = load_batch([photo], model.recipe_with(min_face=min_face))
    face, describer, matcher = loaded.first_face(), model.settings.describer, model.matcher
    pixels, rate = face.pixels[None], model.settings.false_match_rate
    match = model.answer([loaded], 5, rate)[0][0]
    described = describer.describe(Cuts.of([face], model.recipe.frame))
    comparison, vagueness = matcher.compare(described), float(described.vagueness[0])
    probe, person = comparison.signatures, model.faces.people.index(match.candidate or "")
    return {
        "file": loaded.file,
        "box": face.box,
        "space": describer.space,
        "classifier": model.settings.ranking.classifier,
        "pixels": face.pixels,
        "evenly_lit": describer.preview(Cuts.of([face], model.recipe.frame)),
        "pixel_signature": model.pixel_space.project(pixels.reshape(1, -1)).coordinates[0],
        "signature": probe.coordinates[0],
        "residual_share": float((probe.residuals[0] / (probe.lengths[0] or 1)) ** 2),
        "candidates": [candidate._asdict() for candidate in match.candidates],
        "nearest_pixels": model.faces.pixels[
            matcher.gallery.nearest_faces(probe, np.array([person]))[0]
        ],
        "evidence": float(comparison.evidence[0, person]),
        "threshold": matcher.calibration.threshold(rate),
        "false_match_rate": match.false_match_rate,
        "allowed_rate": rate,
        "status": match.status,
        "person": match.person,
        "enrolled": match.enrolled,
        "terms": matcher.scoring.terms(matcher.gallery, probe, vagueness, person)
        | matcher.calibration.terms(float(comparison.evidence[0, person])),
    }
