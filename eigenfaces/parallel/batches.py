"""Work on batches on all cores, with the results in order.

Threads serve everywhere, as decoding, warping and BLAS release the GIL. But small crops spend most
of their time handing the GIL over, so the command forks where that is safe.
"""

import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from itertools import islice, pairwise
from typing import Any, TypeVar

from eigenfaces.parallel import cores

Item = TypeVar("Item")
Result = TypeVar("Result")
Map = Callable[[Callable[[Any], Any], Sequence[Any]], Iterator[Any]]
Progress = Callable[[int, int], None]  # called with how many are done, and of how many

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
    work: Callable[[Sequence[Item]], Result],
    items: Sequence[Item],
    largest: int,
    progress: Progress | None = None,
) -> Iterator[Result]:
    """Yield `work` of each batch of at most `largest` items, with a few in memory at a time."""
    if len(items) <= 1:
        yield from [work(items)] if items else []
        return
    workers = cores.worker_count()
    rounds = max(4, -(-len(items) // (largest * workers)))
    count = min(len(items), rounds * workers)  # so that each worker gets the same share
    edges = [number * len(items) // count for number in range(count + 1)]
    batches = [items[start:end] for start, end in pairwise(edges)]

    def work_on(number: int) -> Result:
        with cores.blas_on_one_core():
            return work(batches[number])

    may_fork = cores.owns_process and sys.platform == "linux" and workers > 1
    with ExitStack() as stack:
        if remote_map := _remote_map.get():
            results = remote_map(work, batches)
        else:
            from eigenfaces.parallel import pools

            pool = pools.processes if may_fork and len(items) >= _FEWEST_TO_FORK else pools.threads
            start = stack.enter_context(pool(work_on, workers))
            results = (future.result() for future in ahead(map(start, range(count)), 3 * workers))
        for result, done in zip(results, edges[1:], strict=True):
            yield result
            if progress:
                progress(done, len(items))


def ahead(futures: Iterator[Item], window: int) -> Iterator[Item]:
    """Yield lazily started futures in order, with this many more already under way."""
    running = deque(islice(futures, window))
    while running:
        running.extend(islice(futures, 1))
        yield running.popleft()
