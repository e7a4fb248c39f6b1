"""The detector's first look: a dense network that proposes faces at every place and scale."""

import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from PIL import Image

from eigenfaces.arrays import Array
from eigenfaces.core.geometry import Pose, Size
from eigenfaces.finding import network
from eigenfaces.finding.network import Layer
from eigenfaces.finding.pyramid import OUTSIDE, Pyramid
from eigenfaces.parallel.batches import in_groups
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
_AT_ONCE = 3000  # cells of small tiles that the network takes together
_SIGHT = 3  # cells around a cell that its answer depends on, so that tiles change nothing


class _Level(NamedTuple):
    """A reduced and turned copy of the picture."""

    size: Size  # before the turn
    turn: int
    scale: float
    stretch: complex  # the picture's pixels for each of its own, across and down

    def in_picture(self, pose: Pose) -> Pose:
        turned = complex(*self.size[:: -1 if self.turn % 2 else 1])
        center, unit = pose.rescaled(1j**self.turn, turned / 2)
        center += complex(*self.size) / 2
        x, y = center.real * self.stretch.real, center.imag * self.stretch.imag
        return Pose(complex(x, y), unit / self.scale)


class _Tile(NamedTuple):
    level: _Level
    top: int  # in cells
    left: int
    pixels: Array  # with what its cells see around them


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
    # Rounding makes it differ a little across and down.
    stretch = complex(pyramid.size[0] / size[0], pyramid.size[1] / size[1])
    tiles: list[_Tile] = []
    while min(level.size) >= 1.5 * SMALLEST_UNIT:
        pixels = np.asarray(level)
        for turn in turns:
            tiles += _tiles(_Level(level.size, turn, scale, stretch), np.rot90(pixels, turn))
        level, scale, stretch = level.reduce(2), scale / 2, stretch * 2
    found: list[tuple[float, Pose]] = []
    for group in in_groups(tiles, lambda tile: tile.pixels.size, _AT_ONCE * CELL**2):
        outputs = network.run(LAYERS, shipped("proposer"), [tile.pixels[None] for tile in group])
        for tile, (cells,) in zip(group, outputs, strict=True):
            found += _in_tile(tile, cells, least_odds)
    return _distinct(found)


def _tiles(level: _Level, pixels: Array) -> Iterator[_Tile]:
    rows, columns = (-(-side // CELL) for side in pixels.shape)
    padded = np.full((rows * CELL, columns * CELL), OUTSIDE, np.uint8)
    padded[: pixels.shape[0], : pixels.shape[1]] = pixels
    for top, left in product(range(0, rows, _TILE), range(0, columns, _TILE)):
        seen = (
            slice(max(0, at - _SIGHT) * CELL, (at + _TILE + _SIGHT) * CELL) for at in (top, left)
        )
        yield _Tile(level, top, left, padded[tuple(seen)])


def _in_tile(tile: _Tile, cells: Array, least_odds: float) -> Iterator[tuple[float, Pose]]:
    own = cells[min(tile.top, _SIGHT) :, min(tile.left, _SIGHT) :][:_TILE, :_TILE]
    for row, column in np.argwhere(own[..., 0] > least_odds).tolist():
        odds, *step = own[row, column].tolist()
        middle = complex(tile.left + column + 0.5, tile.top + row + 0.5) * CELL
        yield odds, tile.level.in_picture(Pose(middle, CELL_UNIT).moved(step))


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
