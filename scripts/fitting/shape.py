"""Fit the shape model: the modes of the background landmarks, and the way to find them."""

import csv

import numpy as np
from PIL import Image, ImageFilter
from sklearn.linear_model import Ridge

from eigenfaces.arrays import Array, affine
from eigenfaces.core.geometry import STANDARD_FRAME, STANDARD_SIZE, Pose
from eigenfaces.features.shape import Sampler, ShapeModel
from eigenfaces.finding.regions import cut_frame
from fitting import variations
from fitting.background import PROTOCOLS, Background

MODES, STAGES = 20, 3
_VARIATIONS = 5  # of each photo and of its mirror
_POSE_ERROR = [0.03, 0.03, 0.03, 0.03]  # of the aligner, as a step
_BLOCK = 100


def fit(background: Background) -> dict[str, Array]:
    rng = np.random.default_rng(0)
    faces, shapes = [], []
    for index, points in _landmarks(background).items():
        photo, pose = background.with_mirrors[index], background.poses[index]
        canvas, points = variations.canvas(photo, pose), (points - pose.center) / pose.unit
        for number in range(_VARIATIONS):
            shaken = Pose(0, 1).moved(rng.normal(0, _POSE_ERROR) * bool(number))
            faces.append(_varied(canvas, shaken, rng))
            shapes.append((points - shaken.center) / shaken.unit)
    faces, shapes = np.stack(faces), np.array(shapes).view(float)

    mean = shapes.mean(axis=0)
    scores, lengths, axes = np.linalg.svd(shapes - mean, full_matrices=False)
    wanted = scores[:, :MODES] * np.sqrt(len(shapes))
    modes = axes[:MODES] * lengths[:MODES, None] / np.sqrt(len(shapes))
    fitted = {
        "mean": mean.reshape(-1, 2),
        "modes": modes.reshape(MODES, -1, 2),
        "stages": [],
        "total_variance": [shapes.var(axis=0).sum()],
    }
    model, found = ShapeModel(fitted), np.zeros_like(wanted, np.float32)
    for _ in range(STAGES):
        blocks = (slice(start, start + _BLOCK) for start in range(0, len(faces), _BLOCK))
        seen = np.concatenate(
            [model.descriptors(Sampler(faces[b], STANDARD_FRAME), found[b]) for b in blocks]
        )
        ridge = Ridge(alpha=0.05 * len(seen) * seen.var(axis=0).mean()).fit(seen, wanted - found)
        fitted["stages"].append(np.vstack([ridge.coef_.T, ridge.intercept_]))
        found += affine(seen, fitted["stages"][-1].astype(np.float32))
        error = np.abs(((wanted - found) @ modes).view(complex)).mean()
        print(f"  mean error {error:.4f} face units", flush=True)
    return {name: np.asarray(array, np.float32) for name, array in fitted.items()}


def _landmarks(background: Background) -> dict[int, Array]:
    """The points of each photo of `with_mirrors` that has them, as complex numbers."""
    with (PROTOCOLS / "background-landmarks.csv").open(encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    names = [title.removesuffix("_x") for title in header[1::2]]
    sides = {"left": "right", "right": "left"}
    mirror = [names.index("_".join(sides.get(w, w) for w in name.split("_"))) for name in names]
    number, found = {file: index for index, file in enumerate(background.files)}, {}
    for file, *values in rows:
        index, points = number[file], np.array(values, float).view(complex)
        pose = background.poses[index]
        if abs(points.mean() - pose.center) < 0.5 * abs(pose.unit):  # else they mark another face
            found[index] = points
            found[index + len(number)] = background.photos[index].width - points[mirror].conj()
    return found


def _varied(canvas: Image.Image, shaken: Pose, rng: np.random.Generator) -> Array:
    """A cut face, sometimes under a hard lamp, blurred, or from a tight crop."""
    picture = variations.relit(canvas, rng) if rng.random() < 0.15 else canvas
    if rng.random() < 0.1:
        picture = picture.filter(ImageFilter.GaussianBlur(rng.uniform(0.5, 2)))
    pose = variations.CANVAS_POSE.moved(Pose(0, 1).step_to(shaken))
    if rng.random() < 0.15:
        edges = rng.uniform([-0.75, -0.8, 0.5, 0.65], [-0.5, -0.5, 0.75, 1])
        box = np.round([pose.center.real, pose.center.imag] * 2 + abs(pose.unit) * edges)
        picture, pose = picture.crop(tuple(box)), pose.rescaled(1, complex(*box[:2]))
    return cut_frame(picture, pose, STANDARD_FRAME, STANDARD_SIZE)
