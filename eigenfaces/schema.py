"""Which fields and arrays of the model file hold which part of a Model (docs/model-format.md)."""

import math
from dataclasses import asdict
from typing import Any

import numpy as np

from eigenfaces.core import shipped
from eigenfaces.core.arrays import Array
from eigenfaces.core.container import Contents
from eigenfaces.core.faces import Entry, FaceSet
from eigenfaces.core.geometry import Frame
from eigenfaces.core.recipe import Detect, Recipe
from eigenfaces.core.results import Estimate
from eigenfaces.core.settings import FACE_SIDES, Settings, check_choice
from eigenfaces.core.space import FaceSpace, Scaler, Signatures
from eigenfaces.imaging.read import MAX_PIXELS
from eigenfaces.matching.matcher import Matcher, weight_shapes
from eigenfaces.matching.tail import Calibration
from eigenfaces.model import Model


def encode(model: Model) -> tuple[dict[str, Any], dict[str, Array]]:
    fields: dict[str, Any] = {
        "parameters": shipped.fingerprint(),
        "settings": asdict(model.settings),
        "recipe": model.recipe._asdict(),
        "faces": model.faces.entries,
        "calibration": model.calibration._asdict(),
        "estimate": model.estimate and model.estimate._asdict(),
    }
    arrays = {
        "crops": model.faces.pixels,
        "signatures": model.matcher.gallery.coordinates,
        "residuals": model.matcher.gallery.residuals,
        **{f"classifier.{name}": array for name, array in model.matcher.weights.items()},
    }
    for name, space in (("pixel", model.pixel_space), ("texture", model.texture_space)):
        if space is not None:
            fields[f"{name}.total_variance"] = space.total_variance
            fields[f"{name}.solver"] = space.solver
            arrays[f"{name}.mean"], arrays[f"{name}.scale"] = space.scaler.mean, space.scaler.scale
            arrays[f"{name}.components"] = space.components
            arrays[f"{name}.eigenvalues"] = space.eigenvalues
    return fields, arrays


def decode(contents: Contents) -> Model:
    """Raises ValueError, TypeError or LookupError if the parts do not make a model."""
    fields, arrays = contents.fields, contents.arrays
    settings = Settings(**_tuples(fields["settings"]))
    recipe = _recipe(_tuples(fields["recipe"]))
    faces = FaceSet(entries(contents), arrays["crops"])
    _require(faces.pixels.shape == (len(faces), *recipe.size[::-1]) and faces.pixels.dtype == "u1")

    pixel = _space(contents, "pixel", settings, math.prod(recipe.size))
    texture = None
    if settings.method == "robust":
        length = shipped.parameters("prior").arrays["mean"].size
        current = fields["parameters"] == shipped.fingerprint()
        texture = _space(contents, "texture", settings, length if current else None)
    eigenvalues = (texture or pixel).eigenvalues
    gallery = Signatures(arrays["signatures"], arrays["residuals"])
    _require(gallery.coordinates.shape == (len(faces), len(eigenvalues)))
    _require(gallery.residuals.shape == (len(faces),) and settings.drop_first < len(eigenvalues))
    shapes = weight_shapes(settings, len(faces.people), len(eigenvalues))
    weights = {name: arrays[f"classifier.{name}"] for name in shapes}
    _require({name: array.shape for name, array in weights.items()} == shapes)
    _require(bool(np.all(weights.get("vagueness", 1) > 0.5)))
    matcher = Matcher(settings, gallery, faces.labels, eigenvalues, weights)

    calibration = Calibration(**fields["calibration"])
    _require(all(abs(value) < 1e6 for value in calibration[:3]) and min(calibration[1:3]) > 1e-6)
    _require(calibration.people == len(faces.people))
    estimate = None
    if fields["estimate"] is not None:
        estimate = Estimate(**_tuples(fields["estimate"]))
        (a, b), (c, d) = estimate.rank1_interval, estimate.matched_interval
        _require(all(0 <= share <= 1 for share in (a, b, c, d, estimate.rank1, estimate.matched)))
    return Model(settings, recipe, faces, pixel, texture, matcher, calibration, estimate)


def entries(contents: Contents) -> tuple[Entry, ...]:
    found = tuple(Entry(*entry) for entry in contents.fields["faces"])
    _require({tuple(map(type, entry)) for entry in found} == {(str, str, str, bool)})
    people = [entry.person for entry in found]
    _require(people == sorted(people))
    return found


def _recipe(values: dict[str, Any]) -> Recipe:
    recipe = Recipe(**values)._replace(frame=Frame(*values["frame"]))
    check_choice("detect", recipe.detect, Detect)
    for width, height in (
        recipe.size,
        recipe.size if recipe.crop_size is None else recipe.crop_size,
    ):
        _require(
            type(width) is type(height) is int and 0 < width * height <= MAX_PIXELS and width > 0
        )
    _require(FACE_SIDES[0] <= min(recipe.size) <= max(recipe.size) <= FACE_SIDES[1])
    _require(all(abs(edge) < 100 for edge in recipe.frame))
    _require(recipe.frame.width > 0.01 and recipe.frame.height > 0.01)
    return recipe


def _space(contents: Contents, name: str, settings: Settings, length: int | None) -> FaceSpace:
    parts = ("mean", "scale", "components", "eigenvalues")
    mean, scale, components, eigenvalues = (contents.arrays[f"{name}.{part}"] for part in parts)
    _require(mean.shape == scale.shape == (length or mean.size,) and eigenvalues.ndim == 1)
    _require(components.shape == (eigenvalues.size, mean.size))
    _require(mean.dtype == scale.dtype == components.dtype == "f4")
    total = float(contents.fields[f"{name}.total_variance"])
    _require(total == 0 or 1e-30 < total < 1e30)
    scaler = Scaler(mean, scale, settings.scaling == "per-image")
    return FaceSpace(scaler, components, eigenvalues, total, str(contents.fields[f"{name}.solver"]))


def _tuples(values: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if type(value) is list else value for key, value in values.items()}


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError("inconsistent model")
