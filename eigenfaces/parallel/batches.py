"""Work on batches on all cores, with the results in order.

Threads serve everywhere, as decoding, warping and BLAS release the GIL. But small crops spend most
of their time handing the GIL over, so the command forks where that is safe.
"""

import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar
from itertools import islice, pairwise
from typing import Any, Protocol, Self, TypeVar

from eigenfaces.parallel import cores
from eigenfaces.parallel.forking import forked_map


class Sliceable(Protocol):
    def __len__(self) -> int: ...
    def __getitem__(self, index: slice, /) -> Self: ...


Item = TypeVar("Item")
Items = TypeVar("Items", bound=Sliceable)
Result = TypeVar("Result")
Map = Callable[[Callable[[Any], Any], Sequence[Any]], Generator[Any, None, None]]
Progress = Callable[[int, int], None]  # called with how many are done, and of how many

BATCH = 50  # photos or faces that one worker takes at a time
_FEWEST_TO_FORK = 16
_remote_map: ContextVar[Map | None] = ContextVar("remote_map", default=None)


@contextmanager
def using(remote_map: Map) -> Iterator[None]:
    """Let `in_batches` run its work through this map, and not on our own cores."""
    token = _remote_map.set(remote_map)
    try:
        yield
    finally:
        _remote_map.reset(token)


def in_batches(
    work: Callable[[Items], Result],
    items: Items,
    largest: int,
    progress: Progress | None = None,
) -> Iterator[Result]:
    """Yield `work` of each batch of at most `largest` items, with a few in memory at a time."""
    if len(items) <= 1:
        yield from [work(items)] if len(items) else []
        return
    workers = cores.worker_count()
    rounds = max(4, -(-len(items) // (largest * workers)))
    count = min(len(items), rounds * workers)  # so that each worker gets the same share
    edges = [number * len(items) // count for number in range(count + 1)]
    batches = [items[start:end] for start, end in pairwise(edges)]

    if remote_map := _remote_map.get():
        results = remote_map(work, batches)
    elif (
        cores.owns_process
        and sys.platform == "linux"
        and threading.active_count() == 1  # or a child may inherit a lock that nobody releases
        and workers > 1
        and len(items) >= _FEWEST_TO_FORK
    ):
        results = forked_map(work, batches, workers)
    else:
        results = _threaded_map(work, batches, workers)
    with closing(results):
        for result, done in zip(results, edges[1:], strict=True):
            yield result
            if progress:
                progress(done, len(items))


def each_in_batches(
    work: Callable[[Items], Iterable[Result]],
    items: Items,
    largest: int,
    progress: Progress | None = None,
) -> Iterator[Result]:
    """As `in_batches`, for work that gives several results. They are yielded one by one."""
    for results in in_batches(work, items, largest, progress):
        yield from results


def in_groups(
    items: Iterable[Item], size: Callable[[Item], int], enough: int
) -> Iterator[list[Item]]:
    """Small items together, which is faster. A group ends once its size is over `enough`."""
    group, total = [], 0
    for item in items:
        group.append(item)
        total += size(item)
        if total > enough:
            yield group
            group, total = [], 0
    if group:
        yield group


def _threaded_map(
    work: Callable[[Item], Result], items: Sequence[Item], workers: int
) -> Generator[Result, None, None]:
    from concurrent.futures import ThreadPoolExecutor

    def on_one_core(item: Item) -> Result:
        with cores.blas_on_one_core():
            return work(item)

    pool = ThreadPoolExecutor(workers)
    try:
        for future in ahead((pool.submit(on_one_core, item) for item in items), 3 * workers):
            yield future.result()
    finally:
        pool.shutdown(cancel_futures=True)


def ahead(futures: Iterator[Item], window: int) -> Iterator[Item]:
    """Yield lazily started futures in order, with this many more already under way."""
    running = deque(islice(futures, window))
    while running:
        running.extend(islice(futures, 1))
        yield running.popleft()
