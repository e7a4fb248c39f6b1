"""Take turns at changing a file."""

import errno
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_PATIENCE = 600  # seconds to wait on a disk without locks, where a holder may be long gone


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait until no other process or thread is changing `path`."""
    from filelock import FileLock, SoftFileLock, Timeout

    path.parent.mkdir(parents=True, exist_ok=True)
    native, soft = (path.with_name(f".{path.name}.{ending}") for ending in ("lock", "turn"))
    # A soft lock is held for as long as its file exists, so it needs a name of its own.
    lock = FileLock(native) if _can_lock(native) else SoftFileLock(soft, timeout=_PATIENCE)
    try:
        lock.acquire()
    except Timeout:
        cause = f"another command is still changing it; if none is, delete {soft}"
        raise OSError(errno.EBUSY, cause) from None
    try:
        yield
    finally:
        lock.release()


def _can_lock(path: Path) -> bool:
    """FAT and SMB disks may have no locks. It raises for a file that cannot be made at all."""
    with path.open("ab") as file:
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return True  # somebody holds it
            except OSError:
                return False
    return True
