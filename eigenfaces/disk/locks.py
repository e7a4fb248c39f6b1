"""Take turns at changing a file."""

import errno
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

_PATIENCE = 600  # seconds to wait on a disk without locks, where a holder may be long gone


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait until no other process or thread is changing `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    native, soft = (path.with_name(f".{path.name}.{ending}") for ending in ("lock", "turn"))
    with native.open("ab") as file:  # it raises for a folder that cannot be written
        if _flocked(file):
            yield
            return
    # Importing this takes a tenth of a short training, so it serves only where flock does not.
    from filelock import FileLock, SoftFileLock, Timeout

    # A soft lock is held for as long as its file exists, so it needs a name of its own.
    lock = FileLock(native) if sys.platform == "win32" else SoftFileLock(soft, timeout=_PATIENCE)
    try:
        held = lock.acquire()
    except Timeout:
        cause = f"another command is still changing it; if none is, delete {soft}"
        raise OSError(errno.EBUSY, cause) from None
    with held:
        yield


def _flocked(file: IO[bytes]) -> bool:
    """Wait for a lock that closing the file releases. FAT and SMB disks may have none."""
    if sys.platform != "win32":
        import fcntl

        with suppress(OSError):
            fcntl.flock(file, fcntl.LOCK_EX)
            return True
    return False
