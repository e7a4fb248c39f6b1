"""Write a file so that it appears whole or not at all."""

import errno
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

_LONGEST_DRAFT = 255  # bytes in a file's name


@contextmanager
def writing(
    path: Path,
    *,
    replace: bool = True,
    sync: bool = True,
    adjust: Callable[[str], object] | None = None,
) -> Iterator[IO[bytes]]:
    """Give a private file that becomes `path` once it is complete.

    The draft has a fixed, hidden name, so the next writer removes what a killed one left. Where
    the system allows it, the draft has no name at all until it is complete.

    Args:
        replace: If false, a file that is there stays, and FileExistsError is raised.
        sync: Whether the file must also survive a power cut. That takes milliseconds.
        adjust: Sets the mode or times of the draft at the path that it gets, if the disk can.
    """
    draft = _draft_of(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.unlink(missing_ok=True)
        nameless = _nameless_file(path.parent)
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
        place = str(draft) if nameless is None else f"/proc/self/fd/{nameless}"
        with open(os.open(draft, flags, 0o600) if nameless is None else nameless, "wb") as file:
            yield file
            file.flush()
            if adjust:
                with suppress(OSError):
                    adjust(place)
            if sync:
                os.fsync(file.fileno())
            if nameless is not None:
                # Any src_dir_fd makes Python call linkat, which alone can follow this link.
                os.link(place, draft, src_dir_fd=nameless)
        if not replace and os.path.lexists(path):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(path))
        os.replace(draft, path)
    except BaseException as error:
        with suppress(OSError):
            draft.unlink()
        if isinstance(error, OSError) and error.filename in (None, str(draft)):
            error.filename = str(path)
        raise


def _draft_of(path: Path) -> Path:
    name = f".{path.name}.draft"
    if len(os.fsencode(name)) > _LONGEST_DRAFT:
        name = f".{zlib.crc32(os.fsencode(name)):08x}.draft"
    return path.with_name(name)


def _nameless_file(folder: Path) -> int | None:
    if hasattr(os, "O_TMPFILE") and os.path.isdir("/proc/self/fd"):
        with suppress(OSError):  # not every file system has them
            return os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o600)
    return None
