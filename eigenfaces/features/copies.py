"""Tell copies: faces that are one photo again, perhaps resized, saved anew or mirrored.

Small blurred sketches find the faces that are near-copies. A closer look at each such pair then
tells a copy from the next shot of a burst.
"""

from collections.abc import Iterator

import numpy as np

from eigenfaces.arrays import Array, pooling, squared_lengths, unit

_SKETCH_SIDE, _CLOSE_SIDE = 16, 40
# Correlations. Both were set between resized or mirrored copies and different photos of ORL,
# Yale B and Caltech.
_NEAR_COPY, _COPY = 0.975, 0.9977
_MOST_CLOSE_LOOKS = 3  # for one face
_BLOCK = 500


def near_copy_numbers(faces: Array, labels: Array) -> Array:
    """Number the faces (n, height, width) 0, 1, ...: a person's near-copies share a number.

    `labels` are 0, 1, ... in rising order. Such faces must never be each other's test.
    """
    small, firsts = sketches(faces), np.arange(len(faces))
    counts = np.bincount(labels)
    for end, count in zip(np.cumsum(counts), counts, strict=True):
        own = slice(end - count, end)
        for index, row in enumerate(_correlation_rows(small[own], small[own])):
            row[index] = 1  # also for a blank face
            firsts[own.start + index] = own.start + (row > _NEAR_COPY).argmax()
    return np.unique(firsts, return_inverse=True)[1]


def copy_pairs(faces: Array, others: Array | None = None) -> Iterator[tuple[int, int]]:
    """The indices of faces (n, height, width), each with a copy among `others` or before it."""
    small = sketches(faces)
    among = faces if others is None else others
    for index, row in enumerate(
        _correlation_rows(small, small if others is None else sketches(among))
    ):
        near = np.flatnonzero(row[: index if others is None else None] > _NEAR_COPY)
        for other in near[np.argsort(-row[near], kind="stable")[:_MOST_CLOSE_LOOKS]].tolist():
            if close_likeness(faces[index], among[other]) > _COPY:
                yield index, other
                break


def sketches(faces: Array, side: int = _SKETCH_SIDE) -> Array:
    """Faces (n, height, width) blurred to (n, side, side), each centered and of unit length."""
    rows, columns = (pooling(length, side, length / (2 * side)) for length in faces.shape[1:])
    blocks = np.array_split(faces, 1 + len(faces) // _BLOCK)
    small = np.concatenate([rows @ block.astype(np.float32) @ columns.T for block in blocks])
    small = small.reshape(len(faces), side * side)
    return unit(small - small.mean(axis=1, keepdims=True)).reshape(-1, side, side)


def close_likeness(face: Array, other: Array) -> float:
    """The correlation of two faces, once the slight difference in their alignment is undone.

    That is one step of Lucas and Kanade (1981): regress their difference on the changes that
    a small shift, zoom, turn, blur or change of contrast would make.
    """
    first, second = sketches(np.stack([face, other]), _CLOSE_SIDE)
    second = max(second, second[:, ::-1], key=lambda side: float(np.vdot(first, side)))
    down, across = np.gradient((first + second) / 2)
    y, x = np.indices(first.shape) / _CLOSE_SIDE
    changes = [slope * place for slope in (down, across) for place in (1, x, y)]
    changes += [np.gradient(down, axis=0), np.gradient(across, axis=1), first + second, 0 * x + 1]
    inner = np.stack([first - second, *changes])[:, 2:-2, 2:-2]  # the rim may be padding
    difference, known = inner[0].ravel(), inner[1:].reshape(len(changes), -1).T
    left = difference - known @ np.linalg.lstsq(known, difference)[0]
    return float(1 - squared_lengths(left) / 2)


def _correlation_rows(first: Array, second: Array) -> Iterator[Array]:
    """For each sketch of `first`, the correlations of it or its mirror with `second`."""
    others = second.reshape(-1, _SKETCH_SIDE**2).T
    for start in range(0, len(first), _BLOCK):
        block = first[start : start + _BLOCK]
        plain, mirrored = (side.reshape(len(block), -1) for side in (block, block[..., ::-1]))
        yield from np.maximum(plain @ others, mirrored @ others)
