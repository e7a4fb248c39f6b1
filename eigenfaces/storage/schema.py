"""What a model consists of, and which fields and arrays of its file hold each part.

docs/model-format.md lists them.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenfaces.arrays import Array
from eigenfaces.core.faces import Entry, FaceSet
from eigenfaces.core.geometry import FRAME_VERSION, Box, Frame, Pose
from eigenfaces.core.options import FACE_SIDES, check_choice
from eigenfaces.core.recipe import Detect, Recipe
from eigenfaces.core.results import Estimate
from eigenfaces.core.space import FaceSpace, Scaler, Signatures
from eigenfaces.disk.container import Contents
from eigenfaces.features.pixels import PIXELS
from eigenfaces.finding import finder
from eigenfaces.inputs.photos import MAX_PIXELS
from eigenfaces.matching.calibration import Calibration
from eigenfaces.matching.gallery import Gallery
from eigenfaces.matching.matcher import Matcher
from eigenfaces.settings import Settings

# What decoding raises for parts that do not fit together.
MISFITS = (ValueError, TypeError, LookupError, AttributeError, OverflowError)
_SPACE_ARRAYS = ("mean", "scale", "components", "eigenvalues")


@dataclass(frozen=True, eq=False, repr=False)
class Parts:
    """All that is saved. The first three decide the rest."""

    settings: Settings
    recipe: Recipe
    faces: FaceSet
    pixel_space: FaceSpace
    matcher: Matcher
    estimate: Estimate | None
    added_since_fit: int = 0  # faces that the components were not fitted to

    @property
    def spaces(self) -> dict[str, FaceSpace]:
        """The pixel space and, if it is another, the space that matches."""
        return {PIXELS.space: self.pixel_space, self.settings.describer.space: self.matcher.space}


def encode(model: Parts) -> tuple[dict[str, Any], dict[str, Array]]:
    gallery = model.matcher.gallery
    fields: dict[str, Any] = {
        "versions": {
            "finder": finder.version(),
            "frame": FRAME_VERSION,
            "description": model.settings.describer.version,
        },
        "settings": vars(model.settings),
        "recipe": model.recipe._asdict(),
        "faces": list(map(entry_values, model.faces.entries)),
        "calibration": model.matcher.calibration._asdict(),
        "estimate": model.estimate and model.estimate._asdict(),
        "added_since_fit": model.added_since_fit,
    }
    arrays = {
        "crops": model.faces.pixels,
        "signatures": gallery.signatures.coordinates,
        "residuals": gallery.signatures.residuals,
        "vagueness": gallery.vagueness,
        **{f"classifier.{name}": array for name, array in gallery.weights.items()},
    }
    if model.faces.vectors is not None:
        arrays["vectors"] = model.faces.vectors
    for name, space in model.spaces.items():
        fields[f"{name}.total_variance"] = space.total_variance
        fields[f"{name}.solver"] = space.solver
        parts = space.scaler.mean, space.scaler.scale, space.components, space.eigenvalues
        arrays |= {
            f"{name}.{part}": array for part, array in zip(_SPACE_ARRAYS, parts, strict=True)
        }
    return fields, arrays


def decode_source(contents: Contents) -> tuple[Settings, Recipe, FaceSet]:
    """What a model is fitted from. Like `decode`, it raises a built-in error on a misfit."""
    fields = contents.fields
    _require(fields["versions"]["frame"] == FRAME_VERSION)
    recipe = recipe_of(fields["recipe"])
    settings, vectors = settings_of(fields["settings"]), contents.arrays.get("vectors")
    faces = FaceSet(tuple(map(entry_of, fields["faces"])), contents.arrays["crops"], vectors)
    shape = settings.embedding and (len(faces), len(settings.embedding.center))
    _require(shape is None if vectors is None else vectors.shape == shape and vectors.dtype == "f4")
    people = [entry.person for entry in faces.entries]
    _require(bool(people) and people == sorted(people))
    _require(faces.pixels.shape == (len(faces), *recipe.size[::-1]) and faces.pixels.dtype == "u1")
    return settings, recipe, faces


def decode(contents: Contents, settings: Settings, recipe: Recipe, faces: FaceSet) -> Parts:
    """The whole model, if its description is the present one."""
    fields, arrays, describer = contents.fields, contents.arrays, settings.describer
    spaces = {
        each.space: _space(contents, each.space, settings, each.row_length(recipe.size))
        for each in (PIXELS, describer)
    }
    pixel, space = spaces[PIXELS.space], spaces[describer.space]
    signatures = Signatures(arrays["signatures"], arrays["residuals"])
    rank = len(space.eigenvalues)
    _require(signatures.coordinates.shape == (len(faces), rank))
    _require(signatures.residuals.shape == (len(faces),) and settings.drop_first < rank)
    vagueness = arrays["vagueness"]
    _require(vagueness.shape == (len(faces),) and bool(np.all(vagueness > 0)))
    gallery = Gallery(settings.ranking, signatures, vagueness, faces.labels, space.eigenvalues, {})
    shapes = describer.scoring.weight_shapes(gallery) | gallery.classifier_shapes()
    weights = {name: arrays[f"classifier.{name}"] for name in shapes}
    _require({name: array.shape for name, array in weights.items()} == shapes)

    calibration = Calibration(**fields["calibration"])
    _require(all(abs(value) < 1e6 for value in calibration[:3]) and min(calibration[1:3]) > 1e-6)
    _require(calibration.people == len(faces.people))
    estimate = None
    if fields["estimate"] is not None:
        estimate = Estimate(**_tuples(fields["estimate"]))
        (a, b), (c, d) = estimate.rank1_interval, estimate.matched_interval
        _require(all(0 <= share <= 1 for share in (a, b, c, d, estimate.rank1, estimate.matched)))
    matcher = Matcher(space, gallery._replace(weights=weights), describer.scoring, calibration)
    added = fields.get("added_since_fit", 0)
    _require(type(added) is int)
    return Parts(settings, recipe, faces, pixel, matcher, estimate, added)


def entry_values(entry: Entry) -> tuple[Any, ...]:
    return *entry[:-1], pose_numbers(entry.pose)


def pose_numbers(pose: Pose | None) -> list[float] | None:
    return pose and [pose.center.real, pose.center.imag, pose.unit.real, pose.unit.imag]


def pose_of(numbers: list[float] | None) -> Pose | None:
    if numbers is None:
        return None
    x, y, across, down = numbers
    _require(math.isfinite(x + y) and 0.1 < math.hypot(across, down) < 1e6)
    return Pose(complex(x, y), complex(across, down))


def entry_of(values: list[Any]) -> Entry:
    person, photo, digest, added_later, box, pose = values
    _require(type(person) is type(photo) is type(digest) is str and type(added_later) is bool)
    place = None if box is None else box_of(box)
    return Entry(person, photo, digest, added_later, place, pose_of(pose))


def box_of(numbers: list[int]) -> Box:
    x, y, width, height = numbers
    _require(type(x) is type(y) is type(width) is type(height) is int)
    return x, y, width, height


def settings_of(fields: dict[str, Any]) -> Settings:
    values = _tuples(fields)
    if values.get("embedding") is None:
        return Settings(**values)
    from eigenfaces.features.network import Pixels
    from eigenfaces.features.trial import FaceNetwork

    path, checksum, pixels, center, spread = values.pop("embedding")
    check_choice("pixels", pixels, Pixels)
    _require(type(path) is type(checksum) is str and "\0" not in path and 0 < spread <= 1)
    _require(all(abs(value) <= 1 for value in center))
    return Settings(**values, embedding=FaceNetwork(path, checksum, pixels, tuple(center), spread))


def recipe_of(fields: dict[str, Any]) -> Recipe:
    values = _tuples(fields)
    recipe = Recipe(**values)._replace(frame=Frame(*values["frame"]))
    _require(recipe.measurer is None)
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


def _space(contents: Contents, name: str, settings: Settings, length: int) -> FaceSpace:
    mean, scale, components, eigenvalues = (contents.arrays[f"{name}.{p}"] for p in _SPACE_ARRAYS)
    _require(mean.shape == scale.shape == (length,) and eigenvalues.ndim == 1)
    _require(components.shape == (eigenvalues.size, length))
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
