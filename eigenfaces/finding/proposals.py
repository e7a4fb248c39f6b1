"""The detector's first look: a dense network that proposes faces at every place and scale."""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np
from PIL import Image

from eigenfaces.arrays import Array
from eigenfaces.core.geometry import Pose
from eigenfaces.finding import network
from eigenfaces.finding.network import Layer
from eigenfaces.finding.pyramid import OUTSIDE, Pyramid
from eigenfaces.parameters import shipped

# For each cell it gives the log odds of a face, and the step from the cell's pose to the face's.
LAYERS = (
    Layer(8, 4, 2, 32),
    Layer(4, 2, 1, 32),
    Layer(3, 1, 1, 40),
    Layer(3, 1, 1, 40),
    Layer(1, 1, 0, 40),
    Layer(1, 1, 0, 5),
)
CELL = 8  # pixels
SMALLEST_UNIT = 7.5  # it sees faces whose unit is from this many pixels to twice as many
CELL_UNIT = SMALLEST_UNIT * math.sqrt(2)
_TILE = 64  # cells on a side, which bounds the memory
_SIGHT = 3  # cells around a cell that its answer depends on, so that tiles change nothing


def propose(
    pyramid: Pyramid, smallest_unit: float, least_odds: float, turns: tuple[int, ...] = (0,)
) -> list[tuple[float, Pose]]:
    """The log odds and pose of each possible face, the likeliest first.

    Args:
        smallest_unit: Of the faces to look for, in the picture's pixels.
        turns: The quarter turns, clockwise, by which the faces may lie in the picture.
    """
    scale = SMALLEST_UNIT / smallest_unit
    size = [max(1, round(side * scale)) for side in pyramid.size]
    level = pyramid.level(scale)[0].resize(size, Image.Resampling.BILINEAR)
    stretch = np.divide(pyramid.size, size)  # rounding makes it differ a little across and down
    found = []
    while min(level.size) >= 1.5 * SMALLEST_UNIT:
        for turn in turns:
            pixels = np.rot90(np.asarray(level), turn)
            for odds, pose in _in_level(pixels, least_odds):
                center, unit = pose.rescaled(1j**turn, complex(*pixels.shape[::-1]) / 2)
                x, y = (center.real + level.width / 2, center.imag + level.height / 2) * stretch
                found.append((odds, Pose(complex(x, y), unit / scale)))
        level, scale, stretch = level.reduce(2), scale / 2, stretch * 2
    return _distinct(found)


def _in_level(pixels: Array, least_odds: float) -> Iterator[tuple[float, Pose]]:
    rows, columns = (-(-side // CELL) for side in pixels.shape)
    padded = np.full((rows * CELL, columns * CELL), OUTSIDE, np.uint8)
    padded[: pixels.shape[0], : pixels.shape[1]] = pixels
    for top, left in product(range(0, rows, _TILE), range(0, columns, _TILE)):
        above, before = min(top, _SIGHT), min(left, _SIGHT)
        tile = padded[
            (top - above) * CELL : (top + _TILE + _SIGHT) * CELL,
            (left - before) * CELL : (left + _TILE + _SIGHT) * CELL,
        ]
        cells = network.run(LAYERS, shipped("proposer"), tile[None])[0]
        cells = cells[above : above + _TILE, before : before + _TILE]
        for row, column in np.argwhere(cells[..., 0] > least_odds).tolist():
            odds, *step = cells[row, column].tolist()
            middle = complex(left + column + 0.5, top + row + 0.5) * CELL
            yield odds, Pose(middle, CELL_UNIT).moved(step)


def _distinct(found: list[tuple[float, Pose]]) -> list[tuple[float, Pose]]:
    """Neighboring cells propose one face again: at about its place, size and tilt."""
    found.sort(key=lambda proposal: -proposal[0])
    centers, units = np.array([pose for _, pose in found], complex).reshape(-1, 2).T
    by_x = np.argsort(centers.real)
    xs, kept, taken = centers.real[by_x], [], np.zeros(len(found), bool)
    for first in range(len(found)):
        if taken[first]:
            continue
        kept.append(found[first])
        center, reach = centers[first], 0.5 * abs(units[first])
        strip = by_x[slice(*np.searchsorted(xs, [center.real - reach, center.real + reach]))]
        near = strip[abs(centers[strip] - center) < reach]
        change = np.log(units[near] / units[first])
        taken[near[(abs(change.real) < 0.4) & (abs(change.imag) < 0.8)]] = True
    return kept
