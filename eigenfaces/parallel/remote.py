"""Run batches on the workers of a dask.distributed scheduler. Needs the `dask` extra."""

import logging
import time
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any

from eigenfaces import __version__
from eigenfaces.core.errors import EigenfacesError, OptionError, install_hint
from eigenfaces.parallel import batches
from eigenfaces.parameters import checksums

PATIENCE = 10  # seconds without a scheduler; three times this without any worker


@contextmanager
def on_scheduler(address: str) -> Iterator[None]:
    """Inside this block, `in_batches` sends its work to the scheduler at `address`."""
    if not address.strip():
        raise OptionError("the scheduler needs an address such as tcp://host:8786")
    try:
        import distributed
    except ImportError:
        raise EigenfacesError(f"A scheduler needs an extra: {install_hint('dask')}.") from None

    class Client(distributed.Client):
        def start(self, **options: Any) -> None:
            """Its own timeout ends once a frozen scheduler's system has taken the call."""
            try:
                super().start(callback_timeout=PATIENCE, **options)
            except BaseException:
                self.leave()  # or its thread runs on in the caller's program
                raise

        def leave(self) -> None:
            with suppress(OSError):  # a frozen scheduler does not say goodbye
                self.close(timeout=1)

    logger = logging.getLogger("distributed")
    level = logger.level
    logger.setLevel(logging.CRITICAL)  # it logs tracebacks for what we report in a line
    try:
        try:
            client = Client(address, timeout=PATIENCE, set_as_default=False)
        except (OSError, ValueError) as error:
            raise EigenfacesError(
                f"Cannot reach a scheduler at {address}. Check the address, or start one with "
                "'dask scheduler'."
            ) from error
        try:
            with batches.using(lambda work, items: _map(client, address, work, items)):
                yield
        finally:
            client.leave()
    finally:
        logger.setLevel(level)


def _map(
    client: Any, address: str, work: Callable[[Any], Any], items: Sequence[Any]
) -> Generator[Any, None, None]:
    """Tasks carry their own inputs, so the scheduler can rerun those of a worker that dies."""
    from distributed import KilledWorker

    def submit(*call: Any) -> Any:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # "large graph"
            return client.submit(*call, pure=False)

    try:
        shared = submit(lambda: work)  # sent to each worker once
        window = 3 * max(2, _threads(client))
        futures = (submit(_run, shared, _release(), item) for item in items)
        for future in batches.ahead(futures, window):
            yield _result(client, address, future)
    except (OSError, CancelledError, KilledWorker, RuntimeError, ImportError) as error:
        raise EigenfacesError(
            f"The work on {address} failed ({type(error).__name__}). Check that the scheduler "
            "runs and that its workers have eigenfaces installed."
        ) from error


def _result(client: Any, address: str, future: Any) -> Any:
    last_worker = time.monotonic()
    while True:
        try:
            return future.result(timeout=1)
        except TimeoutError:
            if _threads(client):
                last_worker = time.monotonic()
            elif time.monotonic() - last_worker > 3 * PATIENCE:
                raise EigenfacesError(
                    f"The scheduler at {address} has no workers. Start some with 'dask worker'."
                ) from None


def _threads(client: Any) -> int:
    """Of all workers. It raises a TimeoutError if the scheduler does not answer."""
    return sum(client.nthreads(callback_timeout=PATIENCE).values())


def _release() -> str:
    return f"{__version__} {checksums()}"


def _run(work: Callable[[Any], Any], release: str, item: Any) -> Any:
    if release != _release():
        raise EigenfacesError("A worker has another release of eigenfaces. Install the same one.")
    return work(item)
