"""The exporter: it reshapes components and other rows back into pictures."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from eigenfaces.arrays import Array

_TILE_HEIGHT = 144
_GAP, _CAPTION = 8, 22


class Tile(NamedTuple):
    name: str  # for its file
    caption: str
    picture: Image.Image


def as_picture(pixels: Array) -> Image.Image:
    """Gray values (height, width) as they are."""
    return Image.fromarray(np.clip(np.round(pixels), 0, 255).astype(np.uint8))


def signed_picture(values: Array) -> Image.Image:
    """A direction (height, width), with zero as middle gray and its extreme as black or white."""
    return as_picture(127.5 + 127.5 * values / (abs(values).max() or 1))


def eigenface_tiles(faces: Array, directions: Array, shares: Array) -> list[Tile]:
    """The mean of faces (n, height, width), then one tile for each row of `directions`."""
    return [Tile("mean", "mean face", as_picture(faces.mean(axis=0)))] + [
        Tile(
            f"component-{number:03}",
            f"{number}: {share:.1%}",
            signed_picture(direction.reshape(faces.shape[1:])),
        )
        for number, (direction, share) in enumerate(zip(directions, shares, strict=False), 1)
    ]


def pixel_directions(faces: Array, coordinates: Array) -> Array:
    """How the pixels change along each component of another space: their covariance with it."""
    centered = coordinates - coordinates.mean(axis=0)
    result: Array = centered.T @ faces.reshape(len(faces), -1)
    return result


def filter_tiles(filters: Array) -> list[Tile]:
    """The small patches (n, side, side) through which a method sees faces, enlarged."""
    return [
        Tile(
            f"filter-{number:02}",
            f"patch filter {number}",
            signed_picture(np.kron(patch, np.ones((12, 12)))),
        )
        for number, patch in enumerate(filters, 1)
    ]


def is_sheet(gray: Image.Image) -> bool:
    """Whether a picture has the height and the white margins that `sheet` gives."""
    step, pixels = _TILE_HEIGHT + _CAPTION + _GAP, np.asarray(gray)
    margins = pixels[::step], pixels[:, 0], pixels[:, -1]
    lines, rest = divmod(gray.height, step)
    return lines > 0 and rest == _GAP and min(m.mean() for m in margins) > 250 > pixels.mean()


def sheet(rows: Sequence[Sequence[Tile]], columns: int) -> Image.Image:
    """Captioned tiles in a grid. Each group of tiles starts on a new line."""
    first = rows[0][0].picture
    width = max(100, round(first.width * _TILE_HEIGHT / first.height))
    lines = [row[start : start + columns] for row in rows for start in range(0, len(row), columns)]
    step_x, step_y = width + _GAP, _TILE_HEIGHT + _CAPTION + _GAP
    page = Image.new("L", (_GAP + step_x * max(map(len, lines)), _GAP + step_y * len(lines)), 255)
    draw, font = ImageDraw.Draw(page), ImageFont.load_default(13)
    for row, line in enumerate(lines):
        for column, tile in enumerate(line):
            scale = min(width / tile.picture.width, _TILE_HEIGHT / tile.picture.height)
            size = [math.ceil(side * scale - 0.5) for side in tile.picture.size]
            x, y = _GAP + column * step_x, _GAP + row * step_y + _TILE_HEIGHT
            page.paste(tile.picture.resize(size), (x + (width - size[0]) // 2, y - size[1]))
            draw.text((x + width / 2, y + 4), tile.caption, 0, font, anchor="ma")
    return page
