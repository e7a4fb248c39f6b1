"""Names for folders and files that every disk can hold, also one made for Windows."""

import os
import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import count
from pathlib import Path

from eigenfaces.core.names import folded
from eigenfaces.inputs.folders import is_clutter

# The folder for each status that names nobody. Training passes over them all.
OTHERS = {"unknown": "_unknown", "alone": "_unknown", "no-face": "_no-face", "error": "_unreadable"}
_LONGEST_NAME = 200  # bytes; file systems allow 255
_DEVICE = r"(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[\d\xb9\xb2\xb3]) *(\.|$)"
_UNPORTABLE = rf'[/\\<>:"|?*\x00-\x1f]|[. ]\Z|(?i:^(?={_DEVICE}).)'
# For a folder also a start that hides it from training, and what already looks escaped.
_UNSAFE_FOLDER = rf"{_UNPORTABLE}|^[._]|%(?=[0-9A-F]{{2}})"


def folder_names(people: Collection[str]) -> dict[str, str]:
    """Each name itself where that is safe, else with %XX escapes. No two people share a folder."""
    names = {person: _escaped(_UNSAFE_FOLDER, person) for person in people}
    uses = Counter(map(folded, names.values()))  # many disks take Bob and bob for one folder
    return {
        person: name
        if name and uses[folded(name)] == 1 and name == _shortened(name) and not is_clutter(name)
        else _with_hash(name, person)
        for person, name in names.items()
    }


@lru_cache  # it is asked once for each photo
def person_of(folder: str) -> str:
    """The person to whom `folder_names` gives this folder. Any other name stays as it is."""
    for escaped in (folder.rpartition("~")[0], folder):
        person = re.sub("%([0-7][0-9A-F])", lambda found: chr(int(found[1], 16)), escaped)
        name = _escaped(_UNSAFE_FOLDER, person)
        if person != folder and folder in (name, _with_hash(name, person)):
            return person
    return folder


def free_names(folder: Path, name: str) -> Iterator[Path]:
    """a.jpg, a (2).jpg, a (3).jpg, ..."""
    stem, ending = os.path.splitext(portable := _escaped(_UNPORTABLE, name))
    yield folder / (name if portable == name else _shortened(stem) + ending)
    yield from (folder / f"{_shortened(stem)} ({number}){ending}" for number in count(2))


def _with_hash(name: str, person: str) -> str:
    return f"{_shortened(name)}~{zlib.crc32(os.fsencode(person)):08x}"


def _escaped(pattern: str, name: str) -> str:
    return re.sub(pattern, lambda found: f"%{ord(found[0]):02X}", name)


def _shortened(name: str) -> str:
    while len(os.fsencode(name)) > _LONGEST_NAME:
        name = name[: min(len(name) - 1, _LONGEST_NAME)]
    return name
