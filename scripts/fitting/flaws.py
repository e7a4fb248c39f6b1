"""Flaws that photos of different people can share, and that would pass for likeness."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
from PIL import Image
from scipy import ndimage

from eigenfaces.arrays import Array
from eigenfaces.core.faces import Cuts
from eigenfaces.core.geometry import STANDARD_FRAME, STANDARD_SIZE, Frame
from eigenfaces.features.texture import both_views
from fitting.background import Background

Random = np.random.Generator
Flaw = Callable[[Background, Array, Random], Array]  # some faces, flawed alike at a random strength

_SETS = 32  # of each flaw
# The face coordinates of each pixel.
_X = np.linspace(STANDARD_FRAME.left, STANDARD_FRAME.right, STANDARD_SIZE[0])
_Y = np.linspace(STANDARD_FRAME.top, STANDARD_FRAME.bottom, STANDARD_SIZE[1])[:, None]


@cache
def flawed_sets(background: Background, flaw: Flaw) -> list[tuple[Array, Array]]:
    """Random sets of photos, each at one strength of this flaw: their indices and patterns."""
    rng, sets = np.random.default_rng(0), []
    for _ in range(3 * _SETS if flaw is banded else _SETS):  # bands come in many forms
        some = rng.choice(len(background.faces), 80, replace=False)
        faces = flaw(background, some, rng).round().clip(0, 255).astype(np.uint8)
        sets.append((some, both_views(Cuts(faces))))
    return sets


def tight(background: Background, some: Array, rng: Random) -> Array:
    """Crops that keep their framing, from about the eyebrows to about the chin."""
    half, middle = rng.uniform(0.5, 0.7), rng.normal(0.1, 0.05)
    above, below = half * rng.uniform(1, 1.3, 2)
    return background.cut(Frame(-half, middle - above, half, middle + below), some)


def padded(background: Background, some: Array, rng: Random) -> Array:
    """Crops that end inside the frame, so that streaks fill the rest."""
    edges = rng.uniform([-0.8, -1, 0.45, 0.6], [-0.45, -0.45, 0.8, 1.05])
    return background.padded(Frame(*edges), some)


def blurred(background: Background, some: Array, rng: Random) -> Array:
    sigmas = rng.uniform(0.4, 2.8) * rng.uniform(0.7, 1.3, 2)
    return ndimage.gaussian_filter(background.faces[some].astype(float), (0, *sigmas))


def small(background: Background, some: Array, rng: Random) -> Array:
    size = tuple(np.round(rng.uniform(0.2, 0.7) * np.array(STANDARD_SIZE)).astype(int))
    shrunk = (Image.fromarray(face).resize(size) for face in background.faces[some])
    return np.stack([image.resize(STANDARD_SIZE, Image.Resampling.BILINEAR) for image in shrunk])


def noisy(background: Background, some: Array, rng: Random) -> Array:
    faces = background.faces[some]
    return faces + rng.normal(0, rng.uniform(3, 25), faces.shape)


def overexposed(background: Background, some: Array, rng: Random) -> Array:
    faces = background.faces[some]
    return faces * (255 / np.quantile(faces, rng.uniform(0.3, 0.9), (1, 2), keepdims=True))


def banded(background: Background, some: Array, rng: Random) -> Array:
    """Faint stripes, as a scanner, a printer or a photographed screen leaves them."""
    angle = rng.choice([0, np.pi / 2, rng.uniform(0, np.pi)])
    period = np.exp(rng.uniform(np.log(0.065), np.log(0.42)))  # in face units
    phases = rng.uniform(0, 2 * np.pi) + rng.normal(0, 0.5, (len(some), 1, 1))
    waves = np.sin(2 * np.pi * (_Y * np.cos(angle) + _X * np.sin(angle)) / period + phases)
    return background.faces[some] + rng.uniform(3, 14) * waves


def _hidden(
    shape: Callable[[Array, Array, Random], Array], background: Background, some: Array, rng: Random
) -> Array:
    """Paint over the pixels where `shape` is positive. It shifts a little from face to face."""
    across, down = rng.normal(0, 0.025, (2, len(some), 1, 1))
    cover = (25 * shape(_X - across, _Y - down, rng) + 0.5).clip(0, 1)
    faces = background.faces[some].astype(float)
    paint = rng.choice([0, 128, 255]) + rng.choice([0, 0.15]) * (faces - 128)
    return faces + cover * (paint - faces)


def _outside_oval(x: Array, y: Array, rng: Random) -> Array:
    wide = rng.uniform(0.55, 1.05)
    return (
        np.hypot(x / wide, (y - rng.uniform(-0.05, 0.15)) / max(wide, rng.uniform(0.75, 1.1))) - 1
    )


def _mask(x: Array, y: Array, rng: Random) -> Array:
    return np.minimum(y - rng.uniform(-0.05, 0.25) - rng.uniform(0, 0.4) * x * x, 0.62 - abs(x))


def _sunglasses(x: Array, y: Array, rng: Random) -> Array:
    wide, tall = rng.uniform([0.2, 0.12], [0.27, 0.2])
    return tall * (1 - np.hypot((abs(x) - 0.29) / wide, (y + 0.22) / tall))


# Each flaw, with the weight of its directions in the prior. Those of low weight overlap with traits
# that tell people apart, so they are mostly left to the vagueness.
FLAWS: dict[Flaw, float] = {
    tight: 45,
    padded: 45,
    blurred: 25,
    small: 10,
    noisy: 0,
    overexposed: 20,
    banded: 70,
    partial(_hidden, _outside_oval): 30,
    partial(_hidden, _mask): 10,
    partial(_hidden, _sunglasses): 15,
}
