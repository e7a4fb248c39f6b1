"""XMP as a document that keeps everything it had, and the fields of its structures."""

from collections.abc import Iterator
from xml.dom.minidom import Document, Element
from xml.parsers.expat import ExpatError

from defusedxml.minidom import parseString

from eigenfaces.core.errors import SourceError

MAX_BYTES = 4_000_000
_DEEPEST = 100
NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "stArea": "http://ns.adobe.com/xmp/sType/Area#",
    "stDim": "http://ns.adobe.com/xap/1.0/sType/Dimensions#",
    "MP": "http://ns.microsoft.com/photo/1.2/",
    "MPRI": "http://ns.microsoft.com/photo/1.2/t/RegionInfo#",
    "MPReg": "http://ns.microsoft.com/photo/1.2/t/Region#",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "dc": "http://purl.org/dc/elements/1.1/",
    "eigenfaces": "urn:eigenfaces:xmp:1/",
}


def parse(data: bytes, source: str) -> Element:
    """The `rdf:RDF` element. `source` names the data in an error."""
    if len(data) > MAX_BYTES:
        raise SourceError(f"{source} is over the limit of {MAX_BYTES // 10**6} MB for XMP")
    if data[:1] == b"<" and data[1:2] != b"\0":  # in UTF-8, cameras pad with zeros
        data = data.rstrip(b"\0")
    try:
        document: Document = parseString(data, forbid_dtd=True)  # type: ignore[arg-type]
    except (ExpatError, LookupError) as error:
        raise SourceError(f"{source} is damaged ({error})") from error
    except ValueError as error:
        raise SourceError(
            f"{source} has declarations or an encoding that XMP does not allow"
        ) from error
    level, root = [document.documentElement], None
    for _ in range(_DEEPEST):
        root = root or next((node for node in level if node and is_named(node, "rdf:RDF")), None)
        level = [child for node in level if node for child in elements(node)]
    if root is None or level:
        raise SourceError(f"{source} is no XMP")
    return root


def elements(node: Element) -> Iterator[Element]:
    return (child for child in node.childNodes if isinstance(child, Element))


def is_named(node: Element, name: str) -> bool:
    """A file may use any prefix for a namespace. `name` has the usual one."""
    prefix, local = name.split(":")
    return (node.namespaceURI, node.localName) == (NAMESPACES[prefix], local)


def holders(structure: Element | None) -> list[Element]:
    """A structure's fields are on its own element, or on an `rdf:Description` inside it."""
    if structure is None:
        return []
    return [
        structure,
        *(child for child in elements(structure) if is_named(child, "rdf:Description")),
    ]


def child(structure: Element | None, name: str) -> Element | None:
    return next(
        (one for holder in holders(structure) for one in elements(holder) if is_named(one, name)),
        None,
    )


def text(structure: Element | None, name: str) -> str:
    """A simple field, in attribute or element form. Empty if it is absent."""
    prefix, local = name.split(":")
    for holder in holders(structure):
        if value := holder.getAttributeNS(NAMESPACES[prefix], local):
            return str(value).strip()
    return content(child(structure, name))


def content(node: Element | None) -> str:
    texts = node.childNodes if node else ()
    return "".join(
        part.nodeValue or ""
        for part in texts
        if part.nodeType in (part.TEXT_NODE, part.CDATA_SECTION_NODE)
    ).strip()


def array(field: Element | None) -> Element | None:
    """The Bag or Seq of a field that is a list."""
    return child(field, "rdf:Bag") or child(field, "rdf:Seq")


def items(field: Element | None) -> list[Element]:
    found = array(field)
    return list(elements(found)) if found else []
