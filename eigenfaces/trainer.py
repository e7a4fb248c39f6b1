"""The trainer: it builds the data matrix, standardizes it and takes its principal components.

`train` goes from photos to faces, `fit` from faces to a Model, `fit_matcher` from labeled rows to
what names a probe, and `fit_components` from rows to a space.
"""

import math
import os
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import numpy as np

from eigenfaces.arrays import Array, unpacked
from eigenfaces.choosing import choose_faces, load_labeled
from eigenfaces.core.errors import OptionError, SourceError
from eigenfaces.core.faces import Cuts, FaceSet, LabeledFace
from eigenfaces.core.options import Names, Scaling
from eigenfaces.core.recipe import Recipe
from eigenfaces.core.results import Notes
from eigenfaces.core.space import Described, FaceSpace, Signatures
from eigenfaces.disk.container import MAX_BYTES, has_magic
from eigenfaces.features.copies import near_copy_numbers
from eigenfaces.features.describer import Describer
from eigenfaces.features.pixels import PIXELS
from eigenfaces.finding.framing import choose_recipe
from eigenfaces.inputs.folders import path_of
from eigenfaces.inputs.sources import Source, gather
from eigenfaces.labeling import conflicts, doubt_notices, twin_notices
from eigenfaces.matching import learned
from eigenfaces.matching.gallery import Gallery
from eigenfaces.matching.held_out import estimate
from eigenfaces.matching.matcher import Matcher
from eigenfaces.matching.scoring import Scoring
from eigenfaces.model import Model
from eigenfaces.parallel.batches import Progress
from eigenfaces.parallel.cores import blas_on_all_cores, blas_on_one_core
from eigenfaces.pca.gram import fit_space
from eigenfaces.pca.standardize import fit_scaler
from eigenfaces.pca.streamed import fit_streamed
from eigenfaces.recutting import cut_again, old_faces
from eigenfaces.settings import Options, Settings

MAX_FACES = 500_000
MAX_COMPONENTS = 2000
# Past these, the exact solver is the slower one, or needs gigabytes.
MOST_EXACT_FACES = 2000
_MOST_EXACT_VALUES = 100_000_000


def train(
    source: Source,
    *,
    names: Names | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Model:
    """Build a model. `model.notes` says what was skipped and why.

    Args:
        source: Folders, list files, saved models, or a mapping from each name to its photos.
        names: Where a name comes from: "folder", "parent", "file" or "tags". Default: the layout.
        scheduler: The address of a dask scheduler whose workers do the work.
        progress: Called with how much of each phase is done, and of how much.
        options: Those of `eigenfaces train`, with `size=(width, height)`.
    """
    settings = Settings.of(**options)
    models, others = _models_among(source)
    with _working_on(scheduler):
        photos, notes = gather(others, names, MAX_FACES) if others or not models else ([], Notes())
        old = [face for model in models for face in old_faces(model)]
        if settings.ranking.is_learned:
            people = {photo.person for photo in photos} | {one.face.entry.person for one in old}
            learned.check_available(settings.ranking.classifier, len(people))
        # Absolute, because a remote worker has another working folder.
        paths = [os.path.abspath(path) if (path := path_of(p.photo)) else p.photo for p in photos]
        recipe = choose_recipe(
            [*paths, *(one.path for one in old if os.path.isfile(one.path))], settings.framing
        )
        _check_size(len(photos) + len(old), recipe, settings)
        carried, old_notes = cut_again(old, recipe, progress)
        faces, photo_notes = choose_faces(
            photos, load_labeled(photos, paths, recipe, progress), recipe
        )
        places = {(face.entry.digest, face.entry.box) for face in carried}
        faces = carried + [f for f in faces if (f.entry.digest, f.entry.box) not in places]
        photo_notes = old_notes.joined(photo_notes)
        if not faces:
            first = photo_notes.skipped[0]
            remedy = " To use each picture as it is, pass --detect never." * (not first.unreadable)
            raise SourceError(f"No photo gave a face ({first.file}: {first.reason}).{remedy}")
        recipe = recipe._replace(min_face=None, measurer=None)
        return fit(
            faces, recipe, replace(settings, min_face=None), notes.joined(photo_notes), progress
        )


def fit(
    labeled: Sequence[LabeledFace],
    recipe: Recipe,
    settings: Settings,
    notes: Notes | None = None,
    progress: Progress | None = None,
) -> Model:
    """Fit everything that a model holds. The faces alone decide the result."""
    _check_size(len(labeled), recipe, settings)
    faces = FaceSet.of(labeled)
    cuts, near_copies = faces.cuts(recipe.frame), near_copy_numbers(faces.pixels, faces.labels)
    matcher = fit_matcher(cuts, faces.labels, near_copies, settings, progress)
    pixel_space = matcher.space
    if settings.describer is not PIXELS:
        pixel_space = fit_components(cuts, PIXELS, settings, progress)[0]
    with _cores_for(len(faces)):
        expected = estimate(matcher, near_copies, settings.false_match_rate)
    return with_notes(Model(settings, recipe, faces, pixel_space, matcher, expected), notes)


def with_notes(model: Model, notes: Notes | None) -> Model:
    """With these notes, and then with what may be wrong with its names and its settings."""
    faces, matcher = model.faces, model.matcher
    with _cores_for(len(faces)):
        doubts = doubt_notices(faces, matcher.scoring.doubts(matcher.gallery))
    found = Notes(notices=conflicts(faces) + twin_notices(faces.people) + doubts + _notices(model))
    return replace(model, notes=(notes or Notes()).joined(found))


def fit_matcher(
    data: Cuts | Described,
    labels: Array,
    near_copies: Array,
    settings: Settings,
    progress: Progress | None = None,
) -> Matcher:
    """Training, evaluation and the scikit-learn classifier all fit through here.

    Args:
        data: Faces, or their rows if they are described already.
        labels: Each face's person: 0, 1, ... in rising order.
        near_copies: One number for each distinct photo, as `near_copy_numbers` gives them.
    """
    space, signatures, vagueness = fit_components(data, settings.describer, settings, progress)
    rank = len(space.eigenvalues)
    if rank == 0 or (near_copies.max() == 0 and settings.scaling == "per-image"):
        raise SourceError(
            "There is no variance to learn from: the source is a single photo, or copies of one. "
            "Add different photos, or use the default method and scaling."
        )
    if settings.drop_first >= rank:
        raise OptionError(f"drop-first {settings.drop_first} leaves none of {rank} components")
    gallery = Gallery(settings.ranking, signatures, vagueness, labels, space.eigenvalues, {})
    return matcher_of(space, gallery, near_copies, settings.describer.scoring)


def matcher_of(space: FaceSpace, gallery: Gallery, near_copies: Array, scoring: Scoring) -> Matcher:
    """Fit the classifier and the calibration to a gallery that has no weights yet."""
    with _cores_for(len(gallery.labels)):
        gallery = scoring.fitted(gallery)
        return Matcher(space, gallery, scoring, scoring.calibrate(gallery, near_copies))


def fit_components(
    data: Cuts | Described,
    describer: Describer,
    settings: Settings,
    progress: Progress | None = None,
) -> tuple[FaceSpace, Signatures, Array]:
    """The space of faces or of their rows, with their signatures and vagueness.

    The result is rounded to the float32 that it is saved in.
    """
    scaling: Scaling | None = settings.scaling
    if scaling == "standardize" and describer.standardized:
        scaling = None
    count = settings.components or (None if settings.variance else describer.components)
    streaming = scaling, count or MAX_COMPONENTS, settings.variance, progress
    if isinstance(data, Cuts) and len(data) > MOST_EXACT_FACES and describer.standardized:
        rows, vagueness = describer.describe_packed(data, progress)
        space, signatures = fit_streamed(rows, unpacked, *streaming)
    else:
        described = data if isinstance(data, Described) else describer.describe_all(data)
        matrix, vagueness = described.rows, described.vagueness
        if len(matrix) > MOST_EXACT_FACES or matrix.size > _MOST_EXACT_VALUES:
            space, signatures = fit_streamed(matrix, None, *streaming)
        else:
            with _cores_for(*matrix.shape):
                scaler = fit_scaler(matrix, scaling)
                space, signatures = fit_space(matrix, scaler, count, settings.variance)
    components, coordinates, residuals = (
        array.astype(np.float32, copy=False) for array in (space.components, *signatures)
    )
    space = space._replace(scaler=space.scaler.in_float32(), components=components)
    return space, Signatures(coordinates, residuals), vagueness


def check_components(settings: Settings, faces: int) -> None:
    if min(settings.components or 0, faces) > MAX_COMPONENTS:
        raise OptionError(f"{settings.components} is over the limit of {MAX_COMPONENTS} components")


def _models_among(source: Source) -> tuple[list[str], Source]:
    """The saved models of a source, and the rest of it."""
    if isinstance(source, Mapping):
        return [], source
    paths = [os.fspath(p) for p in ([source] if isinstance(source, str | os.PathLike) else source)]
    models = [path for path in paths if os.path.isfile(path) and has_magic(Path(path))]
    return sorted(set(models)), [path for path in paths if path not in models]


def _cores_for(faces: int, variables: int = 1000) -> AbstractContextManager[object]:
    """For a small Gram matrix, starting more threads for BLAS costs more than it gains."""
    return blas_on_all_cores() if faces**2 * variables > 250_000_000 else blas_on_one_core()


def _working_on(scheduler: str | None) -> AbstractContextManager[None]:
    if scheduler is None:
        return nullcontext()
    from eigenfaces.parallel.remote import on_scheduler

    return on_scheduler(scheduler)


def _check_size(faces: int, recipe: Recipe, settings: Settings) -> None:
    check_components(settings, faces)
    kept = min(faces, settings.components or settings.describer.components)
    pixels = math.prod(recipe.size)
    size = faces * (pixels + 8 * kept) + 4 * kept * pixels  # crops, signatures and components
    if faces > MAX_FACES or size > MAX_BYTES:
        raise SourceError(
            f"{faces:,} faces of {pixels:,} pixels are over the limit of {MAX_FACES:,} faces or "
            f"{MAX_BYTES // 10**9} GB for a model. Use fewer photos or a smaller --size."
        )


def _notices(model: Model) -> tuple[str, ...]:
    notices = []
    asked, rank = model.settings.components, len(model.pixel_space.eigenvalues)
    if asked is not None and asked > rank:
        notices.append(
            f"Asked for {asked} components, but these photos have rank {rank}; kept all."
        )
    share, wanted = model.matcher.space.shares.sum(), model.settings.variance
    if wanted is not None and share < wanted - 1e-4:
        notices.append(
            f"The limit of {MAX_COMPONENTS} components keeps {share:.1%} of the variance."
        )
    if model.matcher.calibration.basis == "spread within each person":
        notices.append(
            'Too few people to calibrate "unknown" on, so the threshold is a cautious one, '
            "taken from the spread within each person."
        )
    return tuple(notices)
