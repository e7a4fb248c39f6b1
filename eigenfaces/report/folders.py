"""Copy photos into one folder a person, without ever moving or overwriting a file."""

import filecmp
import hashlib
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import count
from pathlib import Path

from eigenfaces.core.errors import EigenfacesError, PhotoError
from eigenfaces.disk import atomic
from eigenfaces.inputs.folder_names import free_names
from eigenfaces.inputs.folders import listing, sidecars_of


def earlier_copies(photos: Sequence[str], root: Path) -> set[str]:
    """Those of these photos that sorting into `root` may have made of the others.

    Any other photo in `root` is the user's own, and has to be read.
    """
    top = os.path.realpath(root)
    alike: dict[tuple[int, str], list[str]] = defaultdict(list)

    @cache
    def is_sorted(folder: str) -> bool:
        return os.path.dirname(os.path.realpath(folder)) == top

    ranked = sorted((is_sorted(os.path.dirname(photo)), photo) for photo in set(photos))
    copies = set()
    for may_be_copy, photo in ranked if ranked and ranked[-1][0] else ():
        with suppress(OSError):  # reading the photo reports it
            others = alike[os.path.getsize(photo), _stem(photo)]
            if may_be_copy and any(filecmp.cmp(other, photo, shallow=False) for other in others):
                copies.add(photo)
            else:
                others.append(photo)
    return copies


def _stem(photo: str) -> str:
    """What the names of a photo and of its copies have in common."""
    first = next(free_names(Path(), os.path.basename(photo)))
    return re.sub(r"( \(\d+\))+$", "", first.stem)[:40]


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
        holders = [owners.get(_content(photo), set()) for photo in listing(folder).files]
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


def copy_into(folder: Path, photo: str, link: bool = False) -> bool:
    """Copy or link a photo, with its sidecar. False if the folder has this photo already."""
    if not os.access(photo, os.R_OK) or not os.path.isfile(photo):
        raise PhotoError("it cannot be opened")
    for target in free_names(folder, os.path.basename(photo)):
        if new := not os.path.lexists(target):
            _link(photo, target) if link else _copy(photo, target)
        if new or (target.is_file() and filecmp.cmp(photo, target, shallow=False)):
            break
    # Under the photo's whole name, as a.jpg and a.png would share a.xmp.
    for sidecar in sidecars_of(photo)[:1] if not os.path.lexists(f"{target}.xmp") else ():
        _copy(sidecar, Path(f"{target}.xmp"))
    return new


def _copy(source: str, target: Path) -> None:
    """The copy has its source's times, and is as readable."""
    like_source = partial(shutil.copystat, source)
    with (
        open(source, "rb") as original,
        atomic.writing(target, replace=False, sync=False, adjust=like_source) as copy,
    ):
        shutil.copyfileobj(original, copy)


def _link(photo: str, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(os.path.realpath(photo), target)
    except OSError:  # another disk
        try:
            os.symlink(os.path.realpath(photo), target)
        except OSError as error:
            raise EigenfacesError(
                f"Cannot make the link {target}: {error.strerror}. Sort without --link."
            ) from error
