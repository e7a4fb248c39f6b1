"""What makes a face hard to find, put on the detector's examples at random."""

import cmath

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from eigenfaces.arrays import Array
from eigenfaces.core.geometry import Pose
from eigenfaces.finding.pyramid import OUTSIDE

Random = np.random.Generator
_CIRCLE = np.exp(2j * np.pi * np.arange(12) / 12)


def hardened(pixels: Array, face: Pose, rng: Random) -> Array:
    """One example with random hardships around `face`, a pose in its pixels.

    Examples without a face get them too, so that no hardship is a sign of a face.
    """
    image, luck = Image.fromarray(pixels), rng.random(7)
    if luck[0] < 0.1:
        _sunglasses(image, face, rng)
    if luck[1] < 0.08:
        _covered_mouth(image, face, rng)
    elif luck[1] < 0.22:
        image = _something_in_front(image, face, rng)
    if luck[2] < 0.3:
        blur = rng.uniform(0.03, 0.13) * abs(face.unit) * rng.uniform(0.5, 1, 2)
        image = image.filter(ImageFilter.GaussianBlur(tuple(blur)))
    values = np.asarray(image, np.float32) / 255
    if luck[3] < 0.3 or luck[4] < 0.12:
        y, x = np.ogrid[: len(values), : len(values)]
        place = ((x + 1j * y - face.center) / face.unit).astype(np.complex64)
        if luck[3] < 0.3:
            values = _lit(values, place, rng)
    values = values ** np.float32(np.exp(rng.normal(0, 0.35)))
    if luck[5] < 0.5:  # dark, faded or overexposed
        values = values * np.exp(rng.uniform(-1.3, 0.4)) + rng.uniform(0, 0.6) ** 2
    if luck[6] < 0.4:
        values = values + rng.uniform(0, 0.17) ** 2 * rng.standard_normal(values.shape, np.float32)
    result = (values * 255).clip(0, 255).astype(np.uint8)
    if luck[4] < 0.12:  # the picture ends close by, on one side or on all
        reach = rng.uniform([0.55, 0.55, 0.55, 0.7], 1.3)
        if rng.random() < 0.5:
            reach[rng.permutation(4)[:3]] = 99
        place = place * cmath.rect(1, rng.normal(0, 0.1))
        beyond = np.stack([-place.real, place.real, -place.imag, place.imag], -1) > reach
        result[beyond.any(-1)] = OUTSIDE
    return result


def _polygon(image: Image.Image, face: Pose, points: Array, gray: int) -> None:
    corners = face.center + face.unit * points
    ImageDraw.Draw(image).polygon(list(zip(corners.real, corners.imag, strict=True)), gray)


def _sunglasses(image: Image.Image, face: Pose, rng: Random) -> None:
    wide, tall = rng.uniform([0.22, 0.12], [0.32, 0.24])
    gray, lens = int(rng.integers(70)), wide * _CIRCLE.real + 1j * tall * _CIRCLE.imag
    for side in (-0.34, 0.34):
        _polygon(image, face, lens + complex(side, -0.2), gray)


def _covered_mouth(image: Image.Image, face: Pose, rng: Random) -> None:
    wide, top = rng.uniform([0.35, 0.05], [0.75, 0.4])
    cover = wide * _CIRCLE.real + 1j * (top + 0.45 + 0.45 * _CIRCLE.imag)
    _polygon(image, face, cover + rng.normal(0, 0.04, 12), int(rng.integers(256)))


def _something_in_front(image: Image.Image, face: Pose, rng: Random) -> Image.Image:
    """A hand, a hat or another head: a patch of the example itself, turned and moved."""
    mask, radius = Image.new("L", image.size), rng.uniform(0.35, 1)
    middle = cmath.rect(radius + rng.uniform(0.1, 0.6), rng.uniform(0, 2 * np.pi))
    _polygon(mask, face, middle + radius * _CIRCLE * rng.uniform(0.8, 1.2, 12), 255)
    moved = np.roll(np.asarray(image)[::-1].T, rng.integers(image.width, size=2), (0, 1))
    return Image.composite(Image.fromarray(moved), image, mask)


def _lit(values: Array, place: Array, rng: Random) -> Array:
    """Backlight, which leaves the head dark, or a shadow's edge across it."""
    if rng.random() < 0.4:
        shade = np.hypot(place.real / 0.95, place.imag / 1.4) - 1
    else:
        shade = (place * cmath.rect(1, rng.uniform(0, 2 * np.pi))).real + rng.normal(0, 0.3)
    light = (shade * rng.uniform(1, 6) + 0.5).clip(0, 1)
    return values * (light + (1 - light) * rng.uniform(0.1, 0.7))
