"""From labeled vectors to a space, a matcher and its threshold.

Training, evaluation and the scikit-learn classifier all fit through here.
"""

from contextlib import AbstractContextManager
from typing import NamedTuple

import numpy as np

from eigenfaces.calibration import calibrate
from eigenfaces.core.arrays import Array, group_means
from eigenfaces.core.errors import OptionError, SourceError
from eigenfaces.core.parallel import Progress, blas_threads, worker_count
from eigenfaces.core.settings import Scaling, Settings, Space
from eigenfaces.core.space import FaceSpace, Signatures
from eigenfaces.imaging.texture import Textures, textures, textures_in_batches, vagueness_in_batches
from eigenfaces.matching.matcher import Matcher, fit_matcher
from eigenfaces.matching.tail import Calibration
from eigenfaces.pca.gram import fit_space
from eigenfaces.pca.standardize import fit_scaler
from eigenfaces.pca.streamed import fit_streamed

DEFAULT_COMPONENTS = {"pixel": 150, "texture": 1000}
MAX_COMPONENTS = 2000
# Past these, the exact solver is the slower one, or needs gigabytes.
MOST_EXACT_FACES = 2000
_MOST_EXACT_VALUES = 100_000_000


class Recognizer(NamedTuple):
    space: FaceSpace
    matcher: Matcher
    calibration: Calibration


def fit_recognizer(
    data: Array | Textures,
    labels: Array,
    twins: Array,
    settings: Settings,
    progress: Progress | None = None,
) -> Recognizer:
    """`data` is faces (n, height, width), or else rows of pixels or textures, as the method needs.

    `labels` are 0, 1, ... in rising order, and `twins` gives the copies of a photo one number.
    """
    vagueness = None
    if isinstance(data, Textures):
        data, vagueness = data
    elif settings.method == "robust" and len(data) <= MOST_EXACT_FACES:
        data, vagueness = textures_in_batches(list(data))
    elif settings.method == "robust":
        vagueness = vagueness_in_batches(list(data))
    if vagueness is not None:  # a geometric mean, as one flawed photo among good ones does little
        vagueness = np.exp(group_means(np.log(vagueness)[:, None], labels)[:, 0])
    space, signatures = space_of(data, settings.space, settings, progress)
    rank = len(space.eigenvalues)
    if rank == 0 or (twins.max() == 0 and settings.scaling == "per-image"):
        raise SourceError(
            "There is no variance to learn from: the source is a single photo, or copies of one. "
            "Add different photos, or use the default method and scaling."
        )
    if settings.drop_first >= rank:
        raise OptionError(f"drop-first {settings.drop_first} leaves none of {rank} components")
    with threads_for(len(data)):
        matcher = fit_matcher(settings, signatures, labels, space.eigenvalues, vagueness)
        return Recognizer(space, matcher, calibrate(matcher, twins))


def space_of(
    data: Array, name: Space, settings: Settings, progress: Progress | None = None
) -> tuple[FaceSpace, Signatures]:
    """Fit a space to faces (n, height, width) or to their vectors (n, variables).

    A texture space of faces is always streamed. The result is rounded to the float32 that it is
    saved in.
    """
    scaling: Scaling | None = settings.scaling
    if name == "texture" and scaling == "standardize":
        scaling = None  # done already, with the mean and deviations of the background faces
    to_texture = name == "texture" and data.ndim == 3
    data = data if to_texture else data.reshape(len(data), -1)
    count = settings.components or (None if settings.variance else DEFAULT_COMPONENTS[name])
    if to_texture or len(data) > MOST_EXACT_FACES or data.size > _MOST_EXACT_VALUES:
        convert = (lambda block: textures(block).vectors) if to_texture else None
        count = count or MAX_COMPONENTS
        space, signatures = fit_streamed(data, convert, scaling, count, settings.variance, progress)
    else:
        with threads_for(len(data)):
            space, signatures = fit_space(data, fit_scaler(data, scaling), count, settings.variance)
    components, coordinates, residuals = (
        array.astype(np.float32, copy=False) for array in (space.components, *signatures)
    )
    space = space._replace(scaler=space.scaler.in_float32(), components=components)
    return space, Signatures(coordinates, residuals)


def check_components(settings: Settings, faces: int) -> None:
    if min(settings.components or 0, faces) > MAX_COMPONENTS:
        raise OptionError(f"{settings.components} is over the limit of {MAX_COMPONENTS} components")


def threads_for(faces: int) -> AbstractContextManager[object]:
    """Below a few hundred faces, starting more threads for BLAS costs more than it gains."""
    return blas_threads(worker_count() if faces > 500 else 1)
