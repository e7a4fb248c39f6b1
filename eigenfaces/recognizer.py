"""From labeled vectors to a space, a matcher and its threshold.

Training, evaluation and the scikit-learn classifier all fit through here.
"""

from typing import NamedTuple

import numpy as np

from eigenfaces.calibration import calibrate
from eigenfaces.core.arrays import Array
from eigenfaces.core.errors import OptionError, SourceError
from eigenfaces.core.recipe import Recipe
from eigenfaces.core.settings import Scaling, Settings, Space
from eigenfaces.core.space import FaceSpace, Scaler, Signatures
from eigenfaces.matching.matcher import Matcher, fit_matcher
from eigenfaces.matching.tail import Calibration
from eigenfaces.pca.gram import fit_space
from eigenfaces.pca.standardize import fit_scaler

DEFAULT_COMPONENTS = {"pixel": 150, "texture": 1000}


class Recognizer(NamedTuple):
    space: FaceSpace
    matcher: Matcher
    calibration: Calibration


def fit_recognizer(
    rows: Array, labels: Array, twins: Array, recipe: Recipe, settings: Settings
) -> Recognizer:
    """`labels` are 0, 1, ... in rising order. `twins` gives copies of a photo one number."""
    space, signatures = space_of(rows, settings.space, settings)
    rank = len(space.eigenvalues)
    if rank == 0 or (twins.max() == 0 and settings.scaling == "per-image"):
        raise SourceError(
            "There is no variance to learn from: the source is a single photo, or copies of one. "
            "Add different photos, or use the default method and scaling."
        )
    if settings.drop_first >= rank:
        raise OptionError(f"drop-first {settings.drop_first} leaves none of {rank} components")
    matcher = fit_matcher(settings, signatures, labels, space.eigenvalues)
    return Recognizer(space, matcher, calibrate(matcher, recipe, twins))


def space_of(rows: Array, name: Space, settings: Settings) -> tuple[FaceSpace, Signatures]:
    """Fit a space, and round it to the float32 that it is saved in."""
    scaling: Scaling | None = settings.scaling
    if name == "texture" and scaling == "standardize":
        scaling = None  # done already, with the mean and deviations of the background faces
    count = settings.components or (None if settings.variance else DEFAULT_COMPONENTS[name])
    space, signatures = fit_space(rows, fit_scaler(rows, scaling), count, settings.variance)
    mean, scale, components, coordinates, residuals = (
        array.astype(np.float32, copy=False)
        for array in (space.scaler.mean, space.scaler.scale, space.components, *signatures)
    )
    scaler = Scaler(mean, scale, space.scaler.per_image)
    return space._replace(scaler=scaler, components=components), Signatures(coordinates, residuals)
