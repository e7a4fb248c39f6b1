"""Replace a file in one step, and take turns at it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait until no other process or thread is changing `path`."""
    from filelock import FileLock

    lock = path.with_name(f".{path.name}.lock")
    path.parent.mkdir(parents=True, exist_ok=True)
    lock.touch()  # filelock would wait forever for a file that cannot be made
    with FileLock(lock):
        yield


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Give a private file that takes the place of `path` once it is complete. Hold the lock.

    The draft has a fixed name, so the next writer removes what a killed one left. Where the
    system allows it, the draft has no name at all until it is complete.
    """
    draft = path.with_name(f".{path.name}.draft")
    draft.unlink(missing_ok=True)
    try:
        nameless = _nameless_file(path.parent)
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
        with open(os.open(draft, flags, 0o600) if nameless is None else nameless, "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
            if nameless is not None:
                # Any src_dir_fd makes Python call linkat, which alone can follow this link.
                os.link(f"/proc/self/fd/{nameless}", draft, src_dir_fd=nameless)
        os.replace(draft, path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def _nameless_file(folder: Path) -> int | None:
    if hasattr(os, "O_TMPFILE") and os.path.isdir("/proc/self/fd"):
        with suppress(OSError):  # not every file system has them
            return os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o600)
    return None
