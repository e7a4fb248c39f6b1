"""Copy photos into one folder a person, without ever moving or overwriting a file."""

import filecmp
import os
import re
import shutil
import sys
import zlib
from collections.abc import Collection, Iterator
from itertools import count
from pathlib import Path

UNKNOWN, NO_FACE = "_unknown", "_no-face"
_LONGEST_NAME = 200  # bytes; file systems allow 255
# Separators, control characters, a start that hides a folder, and what already looks escaped.
_UNSAFE = r"[/\\\x00-\x1f]|^[._]|%(?=[0-9A-F]{2})"
_UNSAFE_ON_WINDOWS = r'|[<>:"|?*]|[. ]$|(?i:^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$)).)'


def folder_name(person: str, everyone: Collection[str] = ()) -> str:
    """The name itself where that is safe, else with %XX escapes. No two people share a folder."""
    unsafe = _UNSAFE + (_UNSAFE_ON_WINDOWS if os.name == "nt" else "")
    name = re.sub(unsafe, lambda found: f"%{ord(found[0]):02X}", person)
    # macOS and Windows take Bob and bob for one folder.
    clashes = (
        sys.platform != "linux" and [p.casefold() for p in everyone].count(person.casefold()) > 1
    )
    if clashes or name != _shortened(name) or not name:
        return f"{_shortened(name)}~{zlib.crc32(os.fsencode(person)):08x}"
    return name


def free_names(folder: Path, name: str) -> Iterator[Path]:
    """a.jpg, a (2).jpg, a (3).jpg, ..."""
    folder.mkdir(parents=True, exist_ok=True)
    yield folder / name
    stem, ending = os.path.splitext(name)
    yield from (folder / f"{_shortened(stem)} ({number}){ending}" for number in count(2))


def copy_into(folder: Path, photo: str) -> bool:
    """False if the folder has this photo already."""
    for target in free_names(folder, os.path.basename(photo)):
        try:
            copy = target.open("xb")
        except FileExistsError:
            if target.is_file() and filecmp.cmp(photo, target, shallow=False):
                break
            continue
        try:
            with copy, open(photo, "rb") as original:
                shutil.copyfileobj(original, copy)
            shutil.copystat(photo, target)
        except BaseException:
            target.unlink()
            raise
        return True
    return False


def _shortened(name: str) -> str:
    while len(os.fsencode(name)) > _LONGEST_NAME:
        name = name[: min(len(name) - 1, _LONGEST_NAME)]
    return name
