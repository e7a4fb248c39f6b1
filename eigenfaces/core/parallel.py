"""Work on batches in threads. Decoding, warping, the cascade and BLAS all release the GIL."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[int, int], None]  # called with how many are done, and of how many

_MOST_THREADS = 8  # past this, the threads mostly wait for the GIL


def thread_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_THREADS)


def blas_threads(count: int) -> AbstractContextManager[object]:
    """Set how many threads a matrix product may use."""
    if os.environ.get("OPENBLAS_NUM_THREADS") == str(count):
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
    from concurrent.futures import Future, ThreadPoolExecutor

    threads = thread_count()
    size = max(1, min(largest, len(items) // (6 * threads)))
    starts = deque(range(0, len(items), size))
    running: deque[tuple[int, Future[Result]]] = deque()
    with blas_threads(1), ThreadPoolExecutor(threads) as pool:
        try:
            while starts or running:
                while starts and len(running) < 3 * threads:
                    start = starts.popleft()
                    running.append((start + size, pool.submit(work, items[start : start + size])))
                done, future = running.popleft()
                yield future.result()
                if progress:
                    progress(min(done, len(items)), len(items))
        finally:
            pool.shutdown(cancel_futures=True)
