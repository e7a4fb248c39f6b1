"""A map over forked processes, for Linux.

It was measured against the process pool of concurrent.futures: that takes 296 ms in place of 250 to
identify 400 crops with the classic method, and the target of three times the fastest peer needs
the difference. That pool's workers also outlive a killed parent, with faces in their memory.
"""

import os
import pickle
import signal
import sys
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from typing import IO, NoReturn, TypeVar

from eigenfaces.core.errors import EigenfacesError

Item = TypeVar("Item")
Result = TypeVar("Result")


def forked_map(
    work: Callable[[Item], Result], items: Sequence[Item], workers: int
) -> Generator[Result, None, None]:
    """Results in order. Worker w does items w, w + workers, ... and waits when its pipe is full."""
    assert sys.platform == "linux"
    import fcntl

    children: list[tuple[int, IO[bytes]]] = []
    try:
        for worker in range(workers):
            reading, writing = os.pipe()
            with suppress(OSError):  # a small pipe is only slower
                fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, 1 << 20)
            # Ctrl-C inside a fork would be swallowed. Workers never hear it: we end them.
            heard = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            if (process := os.fork()) == 0:
                unused = [reading, *(pipe.fileno() for _, pipe in children)]
                _serve(work, items[worker::workers], writing, unused)
            os.close(writing)
            children.append((process, os.fdopen(reading, "rb")))
            signal.pthread_sigmask(signal.SIG_SETMASK, heard)
        for index in range(len(items)):
            try:
                result = pickle.load(children[index % workers][1])
            except (EOFError, pickle.UnpicklingError):
                raise EigenfacesError("A worker process died, perhaps out of memory.") from None
            if isinstance(result, Exception):
                raise result
            yield result
    finally:
        for process, pipe in children:
            os.kill(process, signal.SIGKILL)
            pipe.close()
        for process, _ in children:
            os.waitpid(process, 0)


def _serve(
    work: Callable[[Item], Result], items: Sequence[Item], writing: int, unused: list[int]
) -> NoReturn:
    """With the reading ends closed here, the next write after the parent's death ends us."""
    try:
        for descriptor in unused:
            os.close(descriptor)
        with os.fdopen(writing, "wb") as pipe:
            for item in items:
                try:
                    result: object = work(item)
                except Exception as error:
                    result = error
                pickle.dump(result, pipe, pickle.HIGHEST_PROTOCOL)
                pipe.flush()
    finally:
        os._exit(0)
