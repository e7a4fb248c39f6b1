"""Background photos as they might have been taken: cropped, small, or under a hard side light."""

from functools import cache

import numpy as np
from PIL import Image
from scipy import ndimage

from eigenfaces.arrays import Array
from eigenfaces.core.geometry import Frame, Pose
from eigenfaces.finding.regions import warp
from eigenfaces.inputs.photos import stretched

_SIDE, _REACH = 160, 2.0  # of the upright canvas, in pixels and face units
_DENSITY = _SIDE / 2 / _REACH
CANVAS_POSE = Pose(complex(_SIDE, _SIDE) / 2, _DENSITY)


def canvas(photo: Image.Image, pose: Pose) -> Image.Image:
    """The face upright in the middle of a picture, at CANVAS_POSE."""
    return Image.fromarray(warp(photo, pose, Frame.square(_REACH), (_SIDE, _SIDE)))


@cache
def _shading(number: int) -> Array:
    """The light on a rough head (an ellipsoid with nose, eye sockets and lips) from one lamp."""
    rng = np.random.default_rng(number)
    y, x = np.mgrid[-_REACH : _REACH : _SIDE * 1j, -_REACH : _REACH : _SIDE * 1j]

    def bump(across: float, down: float, wide: float, tall: float) -> Array:
        return np.exp(-(((x - across) / wide) ** 2 + ((y - down) / tall) ** 2) / 2)

    depth = 0.75 * np.sqrt(np.maximum(1 - (x / 0.78) ** 2 - ((y + 0.1) / 1.3) ** 2, 0))
    depth += 0.2 * bump(0, 0.1, 0.08, 0.1) + 0.08 * bump(0, -0.1, 0.06, 0.14)
    depth += 0.05 * bump(0, 0.45, 0.2, 0.08)
    depth -= 0.09 * (bump(-0.28, -0.25, 0.15, 0.09) + bump(0.28, -0.25, 0.15, 0.09))
    bearing = rng.choice([0, 180]) + rng.normal(0, 45)
    slant = np.radians(rng.uniform(25, 115))  # from the camera's axis
    turned = ndimage.rotate(depth, bearing, reshape=False, order=1)
    down, across = np.gradient(turned, 1 / _DENSITY)
    light = (across * np.sin(slant) + np.cos(slant)) / np.sqrt(1 + across**2 + down**2)
    height = turned + x / np.tan(slant)  # constant along a ray from the lamp on the left
    light *= height >= np.maximum.accumulate(height, axis=1) - 0.02
    light = ndimage.rotate(light.clip(0), -bearing, reshape=False, order=1)
    return ndimage.gaussian_filter(light, 1.2) + rng.uniform(0.01, 0.12)


def relit(picture: Image.Image, rng: np.random.Generator) -> Image.Image:
    """A canvas under one hard lamp, with the noise of a dark exposure."""
    values = np.asarray(picture) ** rng.uniform(0.6, 1.1) * _shading(int(rng.integers(400)))
    values *= rng.uniform(60, 300) / (values.max() + 1e-6)
    values += rng.uniform(0, 4) + rng.normal(0, rng.uniform(0, 1.2), values.shape)
    return Image.fromarray(values.clip(0, 255).astype(np.uint8))


def cropped(
    picture: Image.Image, rng: np.random.Generator, tightest: float = 0.52
) -> tuple[Image.Image, Pose]:
    """A random crop of a canvas, from eyebrows-to-lips to head-and-neck, and its face's pose."""
    reach = np.exp(rng.uniform(np.log(tightest), np.log(1.55)))
    shape = np.sqrt(rng.uniform(0.95, 1.4))
    size = round(2 * reach / shape * _DENSITY), round(2 * reach * shape * _DENSITY)
    x, y = rng.normal(0, [0.075 * reach**1.5, 0.085 * reach])
    view = CANVAS_POSE.moved((x, y + 0.22 * (0.75 - reach), 0, rng.normal(0, 0.1 * reach)))
    half = complex(*size) / 2
    edge = half / _DENSITY
    crop = warp(picture, view, Frame(-edge.real, -edge.imag, edge.real, edge.imag), size)
    pose = Pose(half, _DENSITY).moved(view.step_to(CANVAS_POSE))
    return stretched(Image.fromarray(crop)), pose


def shrunk(picture: Image.Image, pose: Pose, rng: np.random.Generator) -> tuple[Image.Image, Pose]:
    """The picture at a lower resolution, down to a face 24 pixels wide."""
    factor = min(1, rng.uniform(13, 30) / abs(pose.unit))
    size = round(picture.width * factor), round(picture.height * factor)
    return picture.resize(size, Image.Resampling.BILINEAR), pose.rescaled(size[0] / picture.width)


def any_variation(picture: Image.Image, rng: np.random.Generator) -> tuple[Image.Image, Pose]:
    picture, pose = relit(picture, rng) if rng.random() < 0.12 else picture, CANVAS_POSE
    if rng.random() < 0.45:
        picture, pose = cropped(picture, rng)
    return shrunk(picture, pose, rng) if rng.random() < 0.15 else (picture, pose)
