"""How many cores to use, and who uses them: our workers, or BLAS within one matrix product."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from threading import Lock
from typing import Any

_MOST_WORKERS = 8
_FIRST_PROCESS = os.getpid()
_lock = Lock()
_limited = 0  # how many threads are inside `blas_on_one_core`
_limit: Any = None

# Set by the command, which starts BLAS with one thread and may fork. A library may do neither.
owns_process = False


def worker_count() -> int:
    if os.getpid() != _FIRST_PROCESS:
        return 1  # a forked worker has its share of the cores already
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_WORKERS)


@contextmanager
def blas_on_one_core() -> Iterator[None]:
    """The setting is global, so the first thread in changes it and the last one out restores it."""
    global _limited, _limit
    with _lock:
        if not _limited and not owns_process:
            _limit = _blas().limit(limits=1)
        _limited += 1
    try:
        yield
    finally:
        with _lock:
            _limited -= 1
            if not _limited and not owns_process:
                _limit.restore_original_limits()


def blas_on_all_cores() -> AbstractContextManager[object]:
    """For large products outside our workers. In a library, the host's own setting applies."""
    if not owns_process or _limited or worker_count() == 1:
        return nullcontext()
    limit: AbstractContextManager[object] = _blas().limit(limits=worker_count())
    return limit


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
