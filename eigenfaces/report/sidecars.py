"""Write names to `photo.jpg.xmp`, for photo managers. The photo itself is never touched.

A sidecar keeps all that others put there. A note in it lists what we added, so that a later run
can take back just that.
"""

import json
import os
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from xml.dom.minidom import Attr, Element, Node, Text
from xml.sax.saxutils import escape

from eigenfaces.core.errors import SourceError
from eigenfaces.core.geometry import Box, holds_face
from eigenfaces.core.results import Match
from eigenfaces.disk import atomic
from eigenfaces.inputs import tags, xmp
from eigenfaces.inputs.photos import Header, header_of
from eigenfaces.inputs.tags import Region

_NAME_LISTS = ("Iptc4xmpExt:PersonInImage", "dc:subject")
_DIMENSIONS = "mwg-rs:AppliedToDimensions"
_RDF = f'<rdf:RDF xmlns:rdf="{xmp.NAMESPACES["rdf"]}">'
_EMPTY = f'<x:xmpmeta xmlns:x="adobe:ns:meta/">\n{_RDF}\n</rdf:RDF>\n</x:xmpmeta>'
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def write_xmp(matches: Iterable[Match]) -> list[str]:
    """Write the names in rows of `identify` to their photos' sidecars. Returns the changed photos.

    A sidecar that cannot be read raises a SourceError, and is left as it is.
    """
    photos: dict[str | None, list[Match]] = {}
    for match in matches:
        photos.setdefault(match.file, []).append(match)
    return [file for file, rows in photos.items() if file and write_matches(rows)]


def write_matches(rows: Sequence[Match]) -> bool:
    """As `write_names`, for the rows of one photo. Unknown faces are left out."""
    if rows[0].file is None or rows[0].error:
        return False
    return write_names(
        rows[0].file, [(row.person, row.box) for row in rows if row.person and row.box]
    )


def write_names(photo: str, faces: Sequence[tuple[str, Box]]) -> bool:
    """Make these names and upright boxes all that we have added. False if that changes nothing.

    A face that somebody else has named keeps that name alone.
    """
    sidecar = Path(os.path.realpath(photo + ".xmp"))
    if not faces and not sidecar.exists():
        return False
    if sidecar.exists() and not sidecar.is_file():
        raise SourceError(f"{photo}.xmp is no file")
    if wrong := next((name for name, _ in faces if _NOT_XML.search(name)), None):
        raise SourceError(f"XMP cannot hold the name {wrong!r} of {photo}")
    root = tags.xmp_of(photo) or xmp.parse(_EMPTY.encode(), "")
    before, header = tags.written(root), header_of(photo)
    unchanged = _serialized(root)
    _take_back(root, before)
    # A list of ours would hide Microsoft's form from most readers, so it carries those names too.
    carried = [] if tags.region_items(root) else tags.microsoft_regions(root)
    boxes = [region.box(header) for region in tags.regions(root)]
    ours = [
        Region.around(name, box, header)
        for name, box in faces
        if not any(holds_face(b, box) for b in boxes)
    ]
    if ours:
        _add(root, ours, carried, header)
    if ours and tags.written(root) == before and sidecar.exists():
        return False
    if (changed := _serialized(root)) == unchanged:
        return False
    try:
        if any(xmp.elements(root)):
            _save(changed, sidecar, photo)
        else:
            sidecar.unlink(missing_ok=True)  # it held nothing but ours
    except OSError as error:
        raise SourceError(f"{photo}.xmp cannot be written ({error.strerror})") from error
    return True


def _take_back(root: Element, note: dict[str, list[Region | str]]) -> None:
    for item, region in tags.region_items(root):
        if region and any(
            isinstance(one, Region) and region.is_like(one) for one in note["regions"]
        ):
            _remove(item)
    for field in _NAME_LISTS:
        for item in xmp.items(xmp.child(root, field)):
            if xmp.content(item) in note.get(field, ()):
                _remove(item)
    # Immich needs the dimensions for other people's regions too.
    if _DIMENSIONS in note.get("fields", ()) and not tags.regions(root):
        _remove(xmp.child(xmp.child(root, "mwg-rs:Regions"), _DIMENSIONS))
    for field in ("mwg-rs:Regions", *_NAME_LISTS):
        node = xmp.child(root, field)
        if field in note.get("fields", ()) and not xmp.items(
            xmp.child(node, "mwg-rs:RegionList") or node
        ):
            _remove(node)
    _remove(xmp.child(root, "eigenfaces:Added"))
    for holder in xmp.holders(root):
        # Another program may have saved the note as an attribute.
        if holder.hasAttributeNS(xmp.NAMESPACES["eigenfaces"], "Added"):
            holder.removeAttributeNS(xmp.NAMESPACES["eigenfaces"], "Added")
        says_something = any(
            key.split(":")[0] not in ("xmlns", "rdf") for key, _ in holder.attributes.items()
        )
        if (
            note["regions"]
            and holder is not root
            and not (says_something or any(xmp.elements(holder)))
        ):
            _remove(holder)


def _add(root: Element, ours: list[Region], carried: list[Region], photo: Header) -> None:
    note: dict[str, list[Region | str]] = {"regions": [*ours, *carried], "fields": []}
    about = next(
        (holder.getAttributeNS(xmp.NAMESPACES["rdf"], "about") for holder in xmp.holders(root)[1:]),
        "",
    )
    description = _insert(root, "<rdf:Description/>")
    description.setAttributeNS(xmp.NAMESPACES["rdf"], "rdf:about", about)

    def field(name: str, markup: str) -> Element:
        if found := xmp.child(root, name):
            return found
        note["fields"].append(name)
        return _insert(description, markup)

    structure = field("mwg-rs:Regions", '<mwg-rs:Regions rdf:parseType="Resource"/>')
    holder = xmp.holders(structure)[-1]
    if not xmp.child(structure, _DIMENSIONS):
        width, height = photo.size[:: -1 if photo.orientation > 4 else 1]
        note["fields"] += [] if tags.regions(root) else [_DIMENSIONS]
        size = f'stDim:w="{width}" stDim:h="{height}" stDim:unit="pixel"'
        _insert(holder, f"<{_DIMENSIONS} {size}/>")
    listed = xmp.child(structure, "mwg-rs:RegionList") or _insert(holder, "<mwg-rs:RegionList/>")
    bag = xmp.array(listed) or _insert(listed, "<rdf:Bag/>")
    # digiKam stops reading at the first region without a name.
    nameless = next((item for item in xmp.elements(bag) if not xmp.text(item, "mwg-rs:Name")), None)
    for name, x, y, wide, tall in (*ours, *carried):
        area = f'stArea:x="{x:.6f}" stArea:y="{y:.6f}" stArea:w="{wide:.6f}" stArea:h="{tall:.6f}"'
        fields = f"<mwg-rs:Name>{escape(name)}</mwg-rs:Name><mwg-rs:Type>Face</mwg-rs:Type>"
        fields += f'<mwg-rs:Area {area} stArea:unit="normalized"/>'
        _insert(bag, f'<rdf:li rdf:parseType="Resource">{fields}</rdf:li>', nameless)
    for name in _NAME_LISTS:
        if xmp.text(root, name):
            continue  # a plain text in place of a list cannot take more
        node = field(name, f"<{name}><rdf:Bag/></{name}>")
        new = sorted({region.name for region in ours} - set(map(xmp.content, xmp.items(node))))
        note[name] = list(new)
        for person in new:
            _insert(
                xmp.array(node) or _insert(node, "<rdf:Bag/>"), f"<rdf:li>{escape(person)}</rdf:li>"
            )
    _insert(description, f"<eigenfaces:Added>{escape(json.dumps(note))}</eigenfaces:Added>")


def _insert(parent: Element, markup: str, before: Element | None = None) -> Element:
    assert parent.ownerDocument is not None
    element: Element = parent.ownerDocument.importNode(_parsed(markup), True)
    parent.insertBefore(element, before)
    return element


@lru_cache(64)  # most markup is the same for every photo
def _parsed(markup: str) -> Element:
    """The element declares its own prefixes, so it fits whichever the file uses."""
    used = [prefix for prefix in xmp.NAMESPACES if re.search(f"[< ]{prefix}:", markup)]
    declarations = "".join(f' xmlns:{prefix}="{xmp.NAMESPACES[prefix]}"' for prefix in used)
    declared = re.sub(r"^<[\w:-]+", lambda tag: tag[0] + declarations, markup)
    return next(xmp.elements(xmp.parse(f"{_RDF}{declared}</rdf:RDF>".encode(), "")))


def _remove(node: Element | None) -> None:
    if node and node.parentNode:
        node.parentNode.removeChild(node)


def _serialized(root: Element) -> bytes:
    """minidom writes a line break in an attribute as it is, which a reader takes for a space."""
    document = root.ownerDocument
    assert document is not None
    stand_ins = {ord(space): 0xD800 + ord(space) for space in "\t\n\r"}  # no XML text has these
    replaced: list[tuple[Attr | Text, str]] = []
    for element in document.getElementsByTagName("*"):
        for node in (*element.attributes.values(), *element.childNodes):
            if isinstance(node, Attr):
                replaced.append((node, node.value))
                node.nodeValue = node.value.translate(stand_ins)
            elif node.nodeType == Node.TEXT_NODE:
                replaced.append((node, node.data))
                node.nodeValue = node.data.replace("\r", "\ud80d")
    text = "\n".join(node.toxml() for node in document.childNodes) + "\n"
    for node, value in replaced:
        node.nodeValue = value
    for space, code in stand_ins.items():
        text = text.replace(chr(code), f"&#{space};")
    return text.encode()


def _save(data: bytes, sidecar: Path, photo: str) -> None:
    """It is as readable as before, or as its photo, because a photo manager has to read it."""
    mode = os.stat(sidecar if sidecar.exists() else photo).st_mode & 0o666 | 0o600
    with atomic.writing(sidecar, adjust=lambda draft: os.chmod(draft, mode)) as file:
        file.write(data)
