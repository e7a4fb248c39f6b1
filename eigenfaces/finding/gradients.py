"""The descriptor that aligns faces and tells crops: pooled gradient directions.

After the histograms of oriented gradients of Dalal and Triggs (2005), with Gaussian cells and the
contrast normalized pixel by pixel, not block by block.
"""

import numpy as np

from eigenfaces.arrays import Array, at_least, blur, pooling

THUMBNAIL = (38, 38)
_CELLS = 9
_BATCH = 50  # thumbnails at a time, which bounds the memory
_ANGLES = np.arange(8) * np.pi / 4
# A direction responds with gx cos + gy sin - 0.7 |g|: above zero within 45 degrees of it.
_DIRECTIONS = np.stack([np.cos(_ANGLES), np.sin(_ANGLES), np.full(8, -0.7)], 1).astype(np.float32)


def describe(thumbnails: Array) -> Array:
    """Turn gray thumbnails (n, 38, 38) into descriptors (n, 648) that ignore brightness."""
    if len(thumbnails) > _BATCH:
        starts = range(0, len(thumbnails), _BATCH)
        return np.concatenate([describe(thumbnails[start : start + _BATCH]) for start in starts])
    images = np.sqrt(thumbnails, dtype=np.float32)
    count, side = len(images), images.shape[1] - 2
    planes = np.empty((count, 3, side, side), np.float32)
    across = np.subtract(images[:, 1:-1, 2:], images[:, 1:-1, :-2], out=planes[:, 0])
    down = np.subtract(images[:, 2:, 1:-1], images[:, :-2, 1:-1], out=planes[:, 1])
    strength = np.sqrt(across * across + down * down, out=planes[:, 2])
    nearby = blur(strength, 4.0)
    planes *= (1 / (nearby + (0.1 * nearby.mean(axis=(1, 2), keepdims=True) + 1e-3)))[:, None]
    responses = _DIRECTIONS @ planes.reshape(count, 3, -1)
    at_least(responses, 0)
    cells = pooling(side, _CELLS, 2.0)
    pooled = cells @ (responses.reshape(count, -1, side) @ cells.T).reshape(count, 8, side, _CELLS)
    result: Array = np.sqrt(pooled).reshape(count, -1)
    return result
