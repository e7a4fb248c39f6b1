"""Work on batches on all cores.

Threads serve everywhere: decoding, warping, the cascade and BLAS release the GIL. But small crops
spend most of their time handing the GIL over, so the command forks where that is safe.
"""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from itertools import islice, pairwise
from threading import current_thread, main_thread
from typing import Any, TypeVar

import numpy as np

from eigenfaces.core.forking import forked_map

Item = TypeVar("Item")
Result = TypeVar("Result")
Map = Callable[[Callable[[Any], Any], Sequence[Any]], Iterator[Any]]
Progress = Callable[[int, int], None]  # called with how many are done, and of how many

_MOST_WORKERS = 8
_FEWEST_TO_FORK = 16
_OWN_PROCESS = os.getpid()
may_fork = False  # only the owner of the process can know; the command sets it


_elsewhere: ContextVar[Map | None] = ContextVar("elsewhere", default=None)


@contextmanager
def using(remote_map: Map) -> Iterator[None]:
    """Let `in_batches` run its work through this map, and not on our own cores."""
    token = _elsewhere.set(remote_map)
    try:
        yield
    finally:
        _elsewhere.reset(token)


def worker_count() -> int:
    if os.getpid() != _OWN_PROCESS:
        return 1  # a forked worker has its share of the cores already
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_WORKERS)


def blas_threads(count: int) -> AbstractContextManager[object]:
    """Set how many threads a matrix product may use. It is global, so only the main thread may."""
    if (
        os.environ.get("OPENBLAS_NUM_THREADS") == str(count)
        or current_thread() is not main_thread()
    ):
        return nullcontext()
    from threadpoolctl import threadpool_limits

    limits: AbstractContextManager[object] = threadpool_limits(count, "blas")
    return limits


def in_batches(
    work: Callable[[Sequence[Item]], Result],
    items: Sequence[Item],
    largest: int,
    progress: Progress | None = None,
) -> Iterator[Result]:
    """Yield each batch's result in order, with only a few batches in memory at a time."""
    if len(items) <= 1:
        yield from [work(items)] if items else []
        return
    # Freeing one large block tells glibc's malloc to keep freed memory for reuse. Otherwise each
    # batch's arrays go back to the system, and a tenth of the time goes into page faults.
    # A second block then comes from the heap, for which numpy asks for huge pages.
    for _ in range(2):
        np.empty(30_000_000, np.uint8)
    workers = worker_count()
    rounds = max(4, -(-len(items) // (largest * workers)))
    count = min(len(items), rounds * workers)  # so that each worker gets the same share
    edges = [number * len(items) // count for number in range(count + 1)]
    batches = [items[start:end] for start, end in pairwise(edges)]
    fork = may_fork and sys.platform == "linux" and workers > 1 and len(items) >= _FEWEST_TO_FORK
    with blas_threads(1):
        local = forked_map if fork else _threaded_map
        remote = _elsewhere.get()
        results = remote(work, batches) if remote else local(work, batches, workers)
        for result, done in zip(results, edges[1:], strict=True):
            yield result
            if progress:
                progress(done, len(items))


def _threaded_map(
    work: Callable[[Item], Result], items: Sequence[Item], workers: int
) -> Iterator[Result]:
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(workers)
    try:
        for future in ahead((pool.submit(work, item) for item in items), 3 * workers):
            yield future.result()
    finally:
        pool.shutdown(cancel_futures=True)


def ahead(futures: Iterator[Item], window: int) -> Iterator[Item]:
    """Yield lazily started futures in order, with this many more already under way."""
    running = deque(islice(futures, window))
    while running:
        running.extend(islice(futures, 1))
        yield running.popleft()
