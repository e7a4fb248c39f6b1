"""The one way to write a file that a user asked for: whole, private, and never over their own."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from eigenfaces.core.errors import EigenfacesError
from eigenfaces.disk import atomic


@dataclass(frozen=True)
class Output:
    """A place that may be written. Making one checks that, so make it before the work."""

    path: Path
    is_ours: Callable[[Path], bool]  # whether a file is an earlier output of this kind
    force: bool = False  # whether to replace any file

    def __post_init__(self) -> None:
        self._check()

    def write(self, data: bytes) -> None:
        with self._opened() as file:
            file.write(data)

    @contextmanager
    def text(self, encoding: str = "utf-8") -> Iterator[IO[str]]:
        """For rows that are written as they come."""
        with self._opened() as file:
            text = io.TextIOWrapper(file, encoding, "backslashreplace", newline="")
            yield text
            text.detach()

    @contextmanager
    def _opened(self) -> Iterator[IO[bytes]]:
        with atomic.writing(Path(os.path.realpath(self.path)), sync=False) as file:
            yield file
            self._check()  # the user may have saved something there meanwhile

    def _check(self) -> None:
        path = self.path
        if not path.exists():
            return
        if not path.is_file():
            raise EigenfacesError(f"{path} is not a file. Give the name of one.")
        if not self.force and path.stat().st_size and not self.is_ours(path):
            raise EigenfacesError(
                f"{path} exists, and is not an unchanged output of this kind. "
                "Choose another name, or replace it with --force."
            )
