"""Copy photos into one folder a person, without ever moving or overwriting a file."""

import filecmp
import hashlib
import os
import re
import shutil
import sys
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from eigenfaces.inputs.folders import sidecars_of, walk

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


def group_folders(root: Path, groups: Mapping[int, Sequence[str]]) -> dict[int, str]:
    """A folder name for each group of photos, such that no folder comes to hold two groups.

    A folder of an earlier run goes on only with the one group that has all of its photos.
    """
    owners: dict[bytes, set[int]] = {}
    earlier = sorted(path for path in root.glob("group-*") if path.is_dir())
    for group, photos in groups.items() if earlier else ():
        for photo in photos:
            owners.setdefault(_content(photo), set()).add(group)
    names: dict[int, str] = {}
    for folder in earlier:
        holders = [owners.get(_content(photo), set()) for photo in walk(str(folder))]
        fitting = set.intersection(*holders) if holders else set()
        if len(fitting) > 1:  # people who are always together: only the same number tells
            fitting = {group for group in fitting if folder.name == f"group-{group:02}"}
        for group in fitting:
            names.setdefault(group, folder.name)
    taken = {path.name for path in root.glob("group-*")}
    for group in sorted(groups.keys() - names.keys()):
        names[group] = next(n for n in map("group-{:02}".format, count(group)) if n not in taken)
        taken.add(names[group])
    return names


def _content(photo: str) -> bytes:
    with open(photo, "rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def free_names(folder: Path, name: str) -> Iterator[Path]:
    """a.jpg, a (2).jpg, a (3).jpg, ..."""
    folder.mkdir(parents=True, exist_ok=True)
    yield folder / name
    stem, ending = os.path.splitext(name)
    yield from (folder / f"{_shortened(stem)} ({number}){ending}" for number in count(2))


def copy_into(folder: Path, photo: str, link: bool = False) -> bool:
    """Copy or link a photo, with its sidecar. False if the folder has this photo already."""
    for target in free_names(folder, os.path.basename(photo)):
        try:
            _link(photo, target) if link else _copy(photo, target)
            new = True
        except FileExistsError:
            if not (target.is_file() and filecmp.cmp(photo, target, shallow=False)):
                continue
            new = False
        break
    for sidecar in sidecars_of(photo)[:1]:
        # Under the photo's whole name, as a.jpg and a.png would share a.xmp.
        with suppress(FileExistsError):
            _copy(sidecar, Path(f"{target}.xmp"))
    return new


def _copy(source: str, target: Path) -> None:
    copy = target.open("xb")
    try:
        with copy, open(source, "rb") as original:
            shutil.copyfileobj(original, copy)
        shutil.copystat(source, target)
    except BaseException:
        target.unlink()
        raise


def _link(photo: str, target: Path) -> None:
    try:
        os.link(os.path.realpath(photo), target)
    except FileExistsError:
        raise
    except OSError:  # another disk
        os.symlink(os.path.realpath(photo), target)


def _shortened(name: str) -> str:
    while len(os.fsencode(name)) > _LONGEST_NAME:
        name = name[: min(len(name) - 1, _LONGEST_NAME)]
    return name
