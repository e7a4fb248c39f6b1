"""Fit the crop check and the face check, each on faces and on things that are none."""

import warnings
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import skimage.data
from PIL import Image, ImageDraw
from scipy import ndimage
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from eigenfaces.arrays import Array
from eigenfaces.core.geometry import Pose
from eigenfaces.finding.aligner import align, guess_at
from eigenfaces.finding.checks import describe_pictures
from eigenfaces.inputs.photos import read, stretched
from fitting import variations
from fitting.aligner import DETECTOR_ERROR
from fitting.background import Background
from fitting.cascade import guesses

# scikit-image's sample pictures that show no person.
SCENES = (
    "brick.png cell.png chelsea.png clock_motion.png coffee.png color.png grass.png gravel.png "
    "horse.png hubble_deep_field.jpg ihc.png logo.png moon.png motorcycle_left.png page.png "
    "phantom.png retina.jpg rocket.jpg text.png coins.png"
)


def fit(background: Background) -> dict[str, Array]:
    rng = np.random.default_rng(0)
    folder = Path(skimage.data.lbp_frontal_face_cascade_filename()).parent
    scenes = [read(folder / name).gray for name in SCENES.split()]
    canvases = list(map(variations.canvas, background.with_mirrors, background.poses))
    weights = {}
    for question, examples in (("crop", _crop_examples), ("face", _face_examples)):
        hidden, output = _classifier(*examples(background, canvases, scenes, rng))
        weights |= {f"{question}.hidden": hidden, f"{question}.output": output}
    return weights


def _crop_examples(
    background: Background, canvases: list, scenes: list, rng: np.random.Generator
) -> tuple[Array, Array]:
    def crops() -> Iterator[Image.Image]:
        for picture in canvases * 14:
            lit = variations.relit(picture, rng) if rng.random() < 0.4 else picture
            crop, pose = variations.cropped(lit, rng)
            yield variations.shrunk(crop, pose, rng)[0] if rng.random() < 0.1 else crop

    def others() -> Iterator[Image.Image]:
        for photo, pose in zip(background.with_mirrors, background.poses, strict=True):
            if abs(pose.unit) < 62:
                yield photo
                yield _part(_on_scene(photo, scenes, rng), rng, 0.85)
            for _ in range(5):
                yield _part(_margin(photo, rng), rng, 0.5)
        for scene in scenes * 1200:
            yield _part(scene, rng, 0.08)
        for _ in range(8000):
            yield _synthetic(rng)

    yes, no = ([describe_pictures([stretched(p)]) for p in group] for group in (crops(), others()))
    return np.concatenate(yes), np.concatenate(no)


def _face_examples(
    background: Background, canvases: list, scenes: list, rng: np.random.Generator
) -> tuple[Array, Array]:
    def faces() -> Iterator[tuple[Image.Image, Pose]]:
        for picture in canvases * 8:
            varied, pose = variations.any_variation(picture, rng)
            yield varied, pose.moved(rng.normal(0, 0.7 * DETECTOR_ERROR))

    def others() -> Iterator[tuple[Image.Image, Pose]]:
        # A detector's mistakes matter most. Upside down, no photo has an upright face.
        for photo, pose in zip(background.with_mirrors, background.poses, strict=True):
            turned = photo.rotate(180)
            yield from _false_boxes(turned, rng)
            for _ in range(2):  # a part of a face, or a face with too much around it
                scale = rng.choice([-1.1, -0.9, 0.9]) + rng.normal(0, 0.1)
                yield photo, pose.moved((*rng.normal(0, 0.5, 2), scale, 0))
            yield _anywhere(_margin(photo, rng), rng)
        for scene in scenes * 120:
            part = _part(scene, rng, 0.25)
            yield from _false_boxes(part, rng)
            yield from (_anywhere(part, rng) for _ in range(2))
        for _ in range(3000):
            yield _anywhere(_synthetic(rng), rng)

    return _aligned(faces()), _aligned(others())


def _false_boxes(picture: Image.Image, rng: np.random.Generator) -> list[tuple[Image.Image, Pose]]:
    boxes = guesses(picture, rng.uniform(0.12, 0.25))
    return [(picture, boxes[index]) for index in rng.permutation(len(boxes))[:14]]


def _aligned(boxes: Iterable[tuple[Image.Image, Pose]]) -> Array:
    faces = (guess_at(picture, pose) for picture, pose in boxes)
    return np.concatenate([align(batch)[1] for batch in iter(lambda: list(islice(faces, 32)), [])])


def _anywhere(picture: Image.Image, rng: np.random.Generator) -> tuple[Image.Image, Pose]:
    center = complex(*rng.uniform(0.3, 0.7, 2) * picture.size)
    return picture, Pose(center, min(picture.size) * rng.uniform(0.15, 0.55))


def _margin(photo: Image.Image, rng: np.random.Generator) -> Image.Image:
    """A corner or edge of a background photo, away from its face."""
    x, y = [(0, 0), (170, 0), (0, 170), (170, 170), (85, 180), (0, 85), (180, 85)][rng.integers(7)]
    return photo.crop((x, y, min(x + 80, photo.width), min(y + 80, photo.height)))


def _on_scene(photo: Image.Image, scenes: list, rng: np.random.Generator) -> Image.Image:
    scene = _part(scenes[rng.integers(len(scenes))], rng, 0.3).resize(
        tuple(rng.integers(260, 480, 2).tolist())
    )
    scene.paste(photo, tuple(rng.integers(0, np.array(scene.size) - 250).tolist()))
    return scene


def _part(picture: Image.Image, rng: np.random.Generator, least: float) -> Image.Image:
    """A random window, at least this share of the shorter side, with a random turn and tone."""
    side = min(picture.size) * np.exp(rng.uniform(np.log(least), 0))
    size = np.minimum(side * rng.uniform(0.8, 1.3, 2), picture.size).astype(int).clip(12)
    corner = rng.integers(0, np.array(picture.size) - size + 1)
    part = picture.crop((*corner.tolist(), *(corner + size).tolist()))
    part = part.reduce(max(1, min(part.size) // 200))
    if rng.random() < 0.6:
        part = part.transpose(Image.Transpose(int(rng.integers(7))))
    tone = (np.arange(256) / 255) ** np.exp(rng.normal(0.2, 0.5)) * 255
    return part.point(tone.round().astype(int).tolist())


def _synthetic(rng: np.random.Generator) -> Image.Image:
    """Noise of any grain, a smooth ramp, or rectangles as on a shelf."""
    side = int(rng.integers(40, 140))
    kind = rng.integers(4)
    values = ndimage.gaussian_filter(
        rng.normal(size=(side, side)), rng.uniform(0, 3, 2) ** 2 * kind
    )
    if kind == 2:
        values = values * rng.random() ** 3 / values.std() + np.tensordot(
            rng.normal(0, 0.1, 2), np.mgrid[:side, :side], 1
        )
    picture = Image.fromarray(((values - values.min()) * 255 / np.ptp(values)).astype(np.uint8))
    if kind == 3:
        for _ in range(rng.integers(1, 60)):
            corner = rng.uniform(-0.2, 1, 2) * side
            box = (*corner, *(corner + side * rng.random(2) ** 2))
            ImageDraw.Draw(picture).rectangle(box, int(rng.integers(256)))
    return picture


def _classifier(yes: Array, no: Array) -> tuple[Array, Array]:
    print(f"  {len(yes)} examples for, {len(no)} against", flush=True)
    seen, answers = np.concatenate([yes, no]), np.arange(len(yes) + len(no)) < len(yes)
    mean, spread = seen.mean(axis=0), seen.std()
    network = MLPClassifier((64,), alpha=0.1, batch_size=512, max_iter=15, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit((seen - mean) / spread, answers)  # stopping early regularizes it
    first = network.coefs_[0] / spread
    hidden = np.vstack([first, network.intercepts_[0] - mean @ first])
    output = np.vstack([network.coefs_[1], network.intercepts_[1]])
    hidden[abs(hidden) < 1e-8] = output[abs(output) < 1e-8] = 0  # denormals are slow
    return hidden.astype(np.float32), output.astype(np.float32)
