"""Signatures and reconstructions: a model's spaces applied to faces."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from eigenfaces.arrays import Array
from eigenfaces.core.errors import OptionError
from eigenfaces.core.faces import Cuts
from eigenfaces.core.geometry import Box
from eigenfaces.core.options import check_count
from eigenfaces.exporter import Tile, as_picture
from eigenfaces.features.shape import shipped_shapes
from eigenfaces.inputs.folders import expand
from eigenfaces.inputs.photos import Photo
from eigenfaces.loader import load_batch
from eigenfaces.model import Model
from eigenfaces.parallel.batches import BATCH, Progress, each_in_batches

_STEPS = (1, 2, 5, 10, 20, 50, 100)


class Signature(NamedTuple):
    """One face's coordinates, or why a photo has none."""

    file: str | None
    face: int | None
    box: Box | None
    person: str | None  # for a face of the gallery
    signature: Array | None
    error: str | None = None


class Step(NamedTuple):
    """A face rebuilt from its first `components` coordinates."""

    components: int
    rebuilt: Array
    residual: Array
    error: float  # root mean square, in gray levels
    psnr: float  # the peak signal-to-noise ratio, in decibels
    ssim: float  # the structural similarity of Wang and others (2004); 1 is whole
    numbers_stored: int  # the coordinates and, for per-image scaling, brightness and contrast
    compression_ratio: float  # pixels for each number stored. The model itself is not counted


def signatures(
    model: Model,
    photos: Photo | Iterable[Photo] | None = None,
    *,
    space: str = "pixel",
    min_face: int | None = None,
    progress: Progress | None = None,
) -> list[Signature]:
    """A row for each face of these photos or, without photos, of the gallery.

    `space` is "pixel", or the space that the model matches in. A signature is shaped (components,).
    """
    model.space(space)
    if photos is None:
        rows = zip(model.faces.entries, gallery_signatures(model, space), strict=True)
        return [Signature(entry.photo, None, None, entry.person, row) for entry, row in rows]

    recipe = model.recipe_with(min_face=min_face, space=space)

    def work(batch: Sequence[Photo]) -> list[Signature]:
        loaded = load_batch(batch, recipe)
        faces = [face for photo in loaded for face in photo.faces]
        vectors: Iterator[Array] = iter([])
        if faces:
            vectors = iter(model.project(Cuts.of(faces, recipe.frame), space).coordinates)
        found = []
        for photo in loaded:
            for number, face in enumerate(photo.faces, 1):
                found.append(Signature(photo.file, number, face.box, None, next(vectors)))
            if not photo.faces:
                found.append(Signature(photo.file, None, None, None, None, photo.error))
        return found

    return list(each_in_batches(work, expand(photos), BATCH, progress))


def gallery_signatures(model: Model, space: str) -> Array:
    if model.space(space) is model.matcher.space:
        return model.matcher.gallery.signatures.coordinates
    cuts = model.faces.cuts(model.recipe.frame)
    blocks = (cuts[start : start + 500] for start in range(0, len(cuts), 500))
    return np.concatenate([model.project(block, space).coordinates for block in blocks])


def shape_tiles(model: Model, count: int) -> list[Tile]:
    """The gallery's mean face, moved two deviations each way along the first shape modes."""
    shapes, mean = shipped_shapes(), np.asarray(as_picture(model.faces.pixels.mean(axis=0)))
    tiles = []
    for mode, share in enumerate(shapes.eigenvalues[:count] / shapes.total_variance):
        ends = np.hstack([shapes.drawn_on(mean, model.recipe.frame, mode, way) for way in (-2, 2)])
        tiles.append(Tile(f"shape-{mode + 1:02}", f"{mode + 1}: {share:.1%}", as_picture(ends)))
    return tiles


def reconstruct(
    model: Model, photo: Photo, steps: Sequence[int] | None = None, *, min_face: int | None = None
) -> list[Step]:
    """Rebuild the most prominent face from more and more components of the pixel space.

    `steps` are the numbers of components. Each step's pictures are shaped (height, width).
    """
    from skimage.metrics import structural_similarity  # its PSNR would import scipy.stats too

    space = model.pixel_space
    rank = len(space.eigenvalues)
    for count in steps or ():
        check_count("each step", count, 0)
        if count > rank:
            raise OptionError(f"the model has {rank} components, not {count}")
    face = (
        load_batch([photo], model.recipe_with(min_face=min_face, space="pixel"))[0]
        .first_face()
        .pixels
    )
    row = face.reshape(1, -1)
    coordinates, found = space.project(row).coordinates, []
    for count in sorted(set(steps or (0, *(n for n in _STEPS if n < rank), rank))):
        rebuilt = space.reconstruct(coordinates[:, :count], row).reshape(face.shape)
        pair = face.astype(np.float64), rebuilt.astype(np.float64)
        error = math.sqrt(np.mean(np.subtract(*pair) ** 2))
        psnr = 20 * math.log10(255 / error) if error else math.inf
        ssim = float(structural_similarity(*pair, data_range=255))
        stored = count + 2 * space.scaler.per_image
        ratio = face.size / stored if stored else math.inf
        found.append(Step(count, rebuilt, face - rebuilt, error, psnr, ssim, stored, ratio))
    return found
