"""Pools of threads and of forked processes. Each gives a function that starts `work(number)`."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import contextmanager
from typing import Any

from eigenfaces.core.errors import EigenfacesError

Work = Callable[[int], Any]
Start = Callable[[int], "futures.Future[Any]"]

_work: Work  # of this process, if it is a worker


@contextmanager
def threads(work: Work, workers: int) -> Iterator[Start]:
    pool = futures.ThreadPoolExecutor(workers)
    try:
        yield lambda number: pool.submit(work, number)
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def processes(work: Work, workers: int) -> Iterator[Start]:
    """A fork inherits `work` and all that it refers to, so only the results are pickled."""
    import multiprocessing

    pool = futures.ProcessPoolExecutor(
        workers, multiprocessing.get_context("fork"), _become_worker, (work,)
    )

    def start(number: int) -> "futures.Future[Any]":
        # The first call forks. The workers inherit this mask, so Ctrl-C reaches only the parent.
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            return pool.submit(_do_work, number)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)

    try:
        yield start
    except futures.BrokenExecutor:
        raise EigenfacesError("A worker process died, perhaps out of memory.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _become_worker(work: Work) -> None:
    global _work
    _work = work
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """Otherwise the worker of a killed command would live on, with faces in its memory."""
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do_work(number: int) -> Any:
    return _work(number)
