"""Each row's nearest rows, without ever holding all pairs, and the parts that such links make."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from eigenfaces.arrays import Array
from eigenfaces.parallel.batches import Progress, in_batches

_PRODUCTS = 25_000_000  # that one worker holds at a time
_COLUMNS = 1000  # among which the nearest are picked


def nearest_rows(
    queries: Array, rows: Array, count: int, progress: Progress | None = None
) -> tuple[Array, Array]:
    """For each query, the indices of `count` rows with the largest products, and those products.

    Among many rows, the search keeps only the best of those whose indices are a multiple of
    1,000 apart. That is several times as fast, and loses about one neighbor in a few hundred.
    """
    size = max(1, _PRODUCTS // len(rows))
    work = partial(_nearest, rows=rows, count=min(count, len(rows)))
    parts = in_batches(work, queries, size, progress) if len(queries) > size else [work(queries)]
    indices, products = map(np.concatenate, zip(*parts, strict=True))
    return indices, products


def linked_parts(count: int, links: Iterable[Iterable[int]], largest: float = np.inf) -> Array:
    """For each of so many items, the first item of its part, after joining along each link in turn.

    A link that would make a part larger than `largest` is passed over.
    """
    above, sizes = list(range(count)), [1] * count

    def first_of(item: int) -> int:
        while above[item] != item:
            above[item] = above[above[item]]  # which shortens the way for the next time
            item = above[item]
        return item

    for link in links:
        first, other = sorted(map(first_of, link))
        if first != other and sizes[first] + sizes[other] <= largest:
            above[other], sizes[first] = first, sizes[first] + sizes[other]
    return np.array(list(map(first_of, range(count))), int)


def _nearest(queries: Array, rows: Array, count: int) -> tuple[Array, Array]:
    width = len(rows) if len(rows) < 4 * _COLUMNS else _COLUMNS
    products = np.empty((len(queries), -(-len(rows) // width) * width), np.float32)
    np.matmul(queries, rows.T, out=products[:, : len(rows)])
    products[:, len(rows) :] = -np.inf
    folded = products.reshape(len(queries), -1, width)
    columns = np.argpartition(folded.max(axis=1), -count)[:, -count:]
    chosen = folded[np.arange(len(queries))[:, None], :, columns]  # (queries, count, folds)
    return chosen.argmax(axis=2) * width + columns, chosen.max(axis=2)
