"""Run a small convolutional network in numpy, as strided windows times a matrix."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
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


def run(
    layers: Sequence[Layer], weights: Mapping[str, Array], stacks: Sequence[Array]
) -> list[Array]:
    """From stacks of 8-bit pictures (n, height, width) to outputs (n, rows, columns, channels).

    The stacks may differ in shape. They share each product, which is faster for small ones.
    Layer i is the matrix `weights[str(i)]`, whose last row is the offset. The first layer's
    responses are divided by their own strength, which makes the network blind to contrast.
    """
    values: list[Array] = [TONE.take(grays)[..., None] for grays in stacks]
    for index, layer in enumerate(layers):
        matrix = weights[str(index)]
        if layer.side > 1:
            views = [_windows(stack, layer) for stack in values]
            edges = list(pairwise([0, *accumulate(view.size // layer.side for view in views)]))
            flat = np.empty((edges[-1][1], len(matrix) - 1), np.float32)
            for view, (start, end) in zip(views, edges, strict=True):
                flat[start:end].view(view.dtype).reshape(view.shape)[:] = view
        flat = flat @ matrix[:-1]
        if index == 0:
            flat *= (1 / np.sqrt(squared_lengths(flat) / layer.channels + QUIET))[:, None]
        flat += matrix[-1]
        if index < len(layers) - 1:
            at_least(flat, 0)
        values = [
            flat[start:end].reshape(*view.shape[:3], layer.channels)
            for view, (start, end) in zip(views, edges, strict=True)
        ]
    return values


def _windows(values: Array, layer: Layer) -> Array:
    """What each output sees, shaped (n, rows, columns, side).

    Each line of a window is one item, as copying that is faster than copying its values.
    """
    side, stride, padding, _ = layer
    count, height, width, channels = values.shape
    if padding:
        padded = np.zeros((count, height + 2 * padding, width + 2 * padding, channels), np.float32)
        padded[:, padding:-padding, padding:-padding] = values
        values = padded
    rows, columns = ((length - side) // stride + 1 for length in values.shape[1:3])
    each, down, across, _ = values.strides
    strides = each, down * stride, across * stride, down
    return np.ndarray((count, rows, columns, side), f"V{side * across}", values.data, 0, strides)
