"""The faces that a photo manager has named: regions in a sidecar, or inside the photo.

A region's place is given on the stored picture, before any turn by its EXIF orientation.
"""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple
from xml.dom.minidom import Element

from eigenfaces.core.errors import SourceError
from eigenfaces.core.geometry import Box
from eigenfaces.core.names import as_name
from eigenfaces.core.options import MAX_FACES_IN_PHOTO
from eigenfaces.inputs import xmp
from eigenfaces.inputs.folders import sidecars_of
from eigenfaces.inputs.photos import Header, embedded_xmp, header_of

_SAME_AREA = 0.002  # other programs round what we wrote
# For each EXIF orientation: whether x and y change places, and then whether each is reversed.
_TURNS = {
    2: (0, 1, 0),
    3: (0, 1, 1),
    4: (0, 0, 1),
    5: (1, 0, 0),
    6: (1, 1, 0),
    7: (1, 1, 1),
    8: (1, 0, 1),
}


class Region(NamedTuple):
    """A name, with the center and size of its face as shares of the stored picture."""

    name: str
    x: float
    y: float
    width: float
    height: float

    @classmethod
    def around(cls, name: str, box: Box, photo: Header) -> "Region":
        """From a box in the upright photo."""
        swap, across, down = _TURNS.get(photo.orientation, (0, 0, 0))
        left, top, width, height = (
            value / side for value, side in zip(box, photo.size * 2, strict=True)
        )
        x, y = abs(across - (left + width / 2)), abs(down - (top + height / 2))
        return cls(
            name, *(round(v, 6) for v in ((y, x, height, width) if swap else (x, y, width, height)))
        )

    def box(self, photo: Header) -> Box:
        """In the upright photo."""
        swap, across, down = _TURNS.get(photo.orientation, (0, 0, 0))
        x, y, width, height = (self.y, self.x, self.height, self.width) if swap else self[1:]
        x, y, (wide, tall) = abs(across - x), abs(down - y), photo.size
        left, top = round(max(0, x - width / 2) * wide), round(max(0, y - height / 2) * tall)
        right, bottom = round(min(1, x + width / 2) * wide), round(min(1, y + height / 2) * tall)
        return left, top, max(1, right - left), max(1, bottom - top)

    def is_like(self, other: "Region") -> bool:
        places = zip(self[1:], other[1:], strict=True)
        return self.name == other.name and all(abs(a - b) < _SAME_AREA for a, b in places)


class Tag(NamedTuple):
    name: str
    box: Box  # in the upright photo
    ours: bool  # whether eigenfaces wrote it


def tags_of(photo: str) -> list[Tag]:
    """Raises a SourceError for XMP that cannot be read, and a PhotoError for such a photo."""
    root = xmp_of(photo)
    if root is None or not (named := regions(root)):
        return []
    if len(named) > MAX_FACES_IN_PHOTO:
        raise SourceError(f"The tags of {photo} are over the limit of {MAX_FACES_IN_PHOTO:,} faces")
    header, ours = header_of(photo), written(root)["regions"]
    return [Tag(as_name(one.name), one.box(header), any(map(one.is_like, ours))) for one in named]


def xmp_of(photo: str) -> Element | None:
    """As in photo managers, a sidecar hides what is inside the photo."""
    for sidecar in sidecars_of(photo):
        try:
            with open(sidecar, "rb") as file:
                return xmp.parse(file.read(xmp.MAX_BYTES + 1), sidecar)
        except OSError as error:
            raise SourceError(f"{sidecar}: {error.strerror}") from error
    data = embedded_xmp(photo)
    return xmp.parse(data, f"The XMP in {os.fspath(photo)}") if data else None


def regions(root: Element) -> list[Region]:
    """The named faces, in the Metadata Working Group's form or else in Microsoft's."""
    listed = region_items(root)
    return [region for _, region in listed if region] if listed else microsoft_regions(root)


def region_items(root: Element) -> list[tuple[Element, Region | None]]:
    """Each item of the Metadata Working Group's list, with its region if it is a named face."""
    found = []
    for item in xmp.items(xmp.child(xmp.child(root, "mwg-rs:Regions"), "mwg-rs:RegionList")):
        area = xmp.child(item, "mwg-rs:Area")
        numbers = _numbers([xmp.text(area, f"stArea:{part}") for part in "xywh"])
        name, is_face = xmp.text(item, "mwg-rs:Name"), xmp.text(item, "mwg-rs:Type") in ("Face", "")
        found.append((item, Region(name, *numbers) if name and is_face and numbers else None))
    return found


def microsoft_regions(root: Element) -> list[Region]:
    def each() -> Iterator[Region]:
        for item in xmp.items(xmp.child(xmp.child(root, "MP:RegionInfo"), "MPRI:Regions")):
            numbers = _numbers(xmp.text(item, "MPReg:Rectangle").split(","))
            if numbers and (name := xmp.text(item, "MPReg:PersonDisplayName")):
                left, top, width, height = numbers
                yield Region(name, left + width / 2, top + height / 2, width, height)

    return list(each())


def written(root: Element) -> dict[str, list[Any]]:
    """Our own note of what we added: regions, and for each list of names, its names."""
    note: dict[str, list[Any]] = {"regions": []}
    with suppress(ValueError, TypeError, AttributeError, OverflowError, RecursionError):
        saved = {
            key: list(values)
            for key, values in json.loads(xmp.text(root, "eigenfaces:Added")).items()
        }
        note = saved | {
            "regions": [
                Region(str(name), *map(float, place)) for name, *place in saved.get("regions", ())
            ]
        }
    return note


def _numbers(texts: list[str]) -> list[float]:
    """Four shares with a width and a height, or none."""
    try:
        numbers = list(map(float, texts))
    except ValueError:
        return []
    sound = len(numbers) == 4 and all(0 <= value <= 1 for value in numbers) and min(numbers[2:]) > 0
    return numbers if sound else []
