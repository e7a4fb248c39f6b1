"""Tell copies: faces that are one photo again, perhaps resized, saved anew or mirrored.

Small blurred sketches find the faces that are near-copies. A closer look at each such pair then
tells a copy from the next shot of a burst.
"""

from collections.abc import Iterator

import numpy as np

from eigenfaces.arrays import Array, pooling, unit
from eigenfaces.matching.neighbors import nearest_rows
from eigenfaces.parallel.batches import each_in_batches

_SKETCH_SIDE, _CLOSE_SIDE = 16, 40
# Correlations. Both were set between resized or mirrored copies and different photos of ORL,
# Yale B and Caltech.
_NEAR_COPY, _COPY = 0.975, 0.9977
_CANDIDATES, _MOST_CLOSE_LOOKS = 8, 3  # for one face
_BLOCK, _CACHED_BLOCK = 500, 16


def near_copy_numbers(faces: Array, labels: Array) -> Array:
    """Number the faces (n, height, width) 0, 1, ...: a person's near-copies share a number.

    `labels` are 0, 1, ... in rising order. Such faces must never be each other's test.
    """
    small, firsts = sketches(faces), np.arange(len(faces))
    counts = np.bincount(labels)
    for end, count in zip(np.cumsum(counts)[counts > 1], counts[counts > 1], strict=True):
        own = slice(end - count, end)
        for index, row in enumerate(_correlation_rows(small[own])):
            row[index] = 1  # also for a blank face
            firsts[own.start + index] = own.start + (row > _NEAR_COPY).argmax()
    return np.unique(firsts, return_inverse=True)[1]


def copy_pairs(faces: Array, others: Array | None = None) -> list[tuple[int, int]]:
    """The indices of faces (n, height, width), each with a copy among `others`, or among them."""
    among = faces if others is None else others
    small = sketches(faces)
    theirs = small if others is None else sketches(among)
    near = nearest_rows(_mirror_blind(small), _mirror_blind(theirs), _CANDIDATES)[0]

    def copies_among(indices: range) -> list[tuple[int, int]]:
        own, candidates = small[indices], near[indices]
        sides = np.stack([own, own[..., ::-1]])
        correlations = np.einsum("snij,ncij->snc", sides, theirs[candidates]).max(axis=0)
        if others is None:
            correlations[candidates == np.array(indices)[:, None]] = 0
        best = np.argsort(-correlations, kind="stable")[:, :_MOST_CLOSE_LOOKS]
        rows, ranks = np.nonzero(np.take_along_axis(correlations, best, 1) > _NEAR_COPY)
        first, second = rows + indices.start, candidates[rows, best[rows, ranks]]
        copies = close_likeness(faces[first], among[second]) > _COPY if len(rows) else rows
        return list(zip(first[copies].tolist(), second[copies].tolist(), strict=True))

    everything = range(len(faces))
    if len(faces) <= 4 * _BLOCK:
        return copies_among(everything)
    return list(each_in_batches(copies_among, everything, _BLOCK))


def _mirror_blind(small: Array) -> Array:
    """The halves of sketches that a mirror keeps, as unit rows."""
    halves = (small + small[..., ::-1])[..., : _SKETCH_SIDE // 2]
    return unit(halves.reshape(len(small), -1))


def sketches(faces: Array, side: int = _SKETCH_SIDE) -> Array:
    """Faces (n, height, width) blurred to (n, side, side), each centered and of unit length."""
    rows, columns = (pooling(length, side, length / (2 * side)) for length in faces.shape[1:])
    blocks = np.array_split(faces, 1 + len(faces) // _CACHED_BLOCK)
    small = np.concatenate([rows @ block.astype(np.float32) @ columns.T for block in blocks])
    small = small.reshape(len(faces), side * side)
    return unit(small - small.mean(axis=1, keepdims=True)).reshape(-1, side, side)


def close_likeness(faces: Array, others: Array) -> Array:
    """The correlation of each face with its other, once their slight misalignment is undone.

    That is one step of Lucas and Kanade (1981): regress their difference on the changes that
    a small shift, zoom, turn, blur or change of contrast would make.
    """
    if len(faces) > _CACHED_BLOCK:
        blocks = (slice(at, at + _CACHED_BLOCK) for at in range(0, len(faces), _CACHED_BLOCK))
        return np.concatenate([close_likeness(faces[some], others[some]) for some in blocks])
    first, second = sketches(faces, _CLOSE_SIDE), sketches(others, _CLOSE_SIDE)
    mirrored = (first * (second[..., ::-1] - second)).sum(axis=(1, 2)) > 0
    second[mirrored] = second[mirrored, :, ::-1]
    down, across = np.gradient((first + second) / 2, axis=(1, 2))
    y, x = np.indices(first.shape[1:], np.float32) / _CLOSE_SIDE
    changes = [slope * place for slope in (down, across) for place in (1, x, y)]
    changes += [np.gradient(down, axis=1), np.gradient(across, axis=2), first + second]
    planes = [first - second, *changes, np.full_like(first, 1 / _CLOSE_SIDE)]
    inner = np.stack([plane[:, 2:-2, 2:-2] for plane in planes], axis=1)  # the rim may be padding
    inner = inner.reshape(len(faces), len(planes), -1)
    products = (inner @ inner.transpose(0, 2, 1)).astype(np.float64)
    known, shared = products[:, 1:, 1:] + 1e-9 * np.eye(len(planes) - 1), products[:, 1:, :1]
    explained = (shared * np.linalg.solve(known, shared)).sum(axis=(1, 2))
    result: Array = 1 - (products[:, 0, 0] - explained) / 2
    return result


def _correlation_rows(small: Array) -> Iterator[Array]:
    """For each sketch, the correlations of it or its mirror with all of them."""
    others = small.reshape(-1, _SKETCH_SIDE**2).T
    for start in range(0, len(small), _BLOCK):
        block = small[start : start + _BLOCK]
        plain, mirrored = (side.reshape(len(block), -1) for side in (block, block[..., ::-1]))
        yield from np.maximum(plain @ others, mirrored @ others)
