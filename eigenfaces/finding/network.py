"""Run a small convolutional network in numpy, as strided windows times a matrix."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from eigenfaces.arrays import Array, at_least, squared_lengths

# The square root of a gray level, so that a face in shadow keeps its contrast.
TONE = (np.sqrt(np.arange(256) / 255) * 2 - np.sqrt(2)).astype(np.float32)
# Added to the first layer's mean square before dividing by its root: about the noise of a photo.
QUIET = 0.003


class Layer(NamedTuple):
    side: int  # of its square window
    stride: int
    padding: int  # zeros on each side
    channels: int  # of its output


def run(layers: Sequence[Layer], weights: Mapping[str, Array], grays: Array) -> Array:
    """From 8-bit pictures (n, height, width) to the last layer's (n, rows, columns, channels).

    Layer i is the matrix `weights[str(i)]`, whose last row is the offset. The first layer's
    responses are divided by their own strength, which makes the network blind to contrast.
    """
    values: Array = TONE.take(grays)[..., None]
    for index, layer in enumerate(layers):
        windows, matrix = _windows(values, layer), weights[str(index)]
        flat = windows.reshape(-1, len(matrix) - 1) @ matrix[:-1]
        if index == 0:
            flat *= (1 / np.sqrt(squared_lengths(flat) / layer.channels + QUIET))[:, None]
        flat += matrix[-1]
        if index < len(layers) - 1:
            at_least(flat, 0)
        values = flat.reshape(*windows.shape[:3], layer.channels)
    return values


def _windows(values: Array, layer: Layer) -> Array:
    """What each output sees, shaped (n, rows, columns, side * side * channels)."""
    side, stride, padding, _ = layer
    if side == 1:
        return values
    count, height, width, channels = values.shape
    if padding:
        padded = np.zeros((count, height + 2 * padding, width + 2 * padding, channels), np.float32)
        padded[:, padding:-padding, padding:-padding] = values
        values = padded
    rows, columns = ((length - side) // stride + 1 for length in values.shape[1:3])
    each, down, across, _ = values.strides
    # Copying each row of a window as one item is faster than copying its values.
    strides = each, down * stride, across * stride, down
    view = np.ndarray((count, rows, columns, side), f"V{side * across}", values.data, 0, strides)
    return view.copy().view(np.float32)
