"""Open a photo's file with the decoder that its first bytes call for."""

import io
import re
from contextlib import suppress
from importlib import import_module
from typing import IO

from PIL import Image, ImageFile

from eigenfaces.core.errors import PhotoError, install_hint

HEAD_BYTES = 32
# Most raw files are TIFFs whose first picture is a thumbnail, so only their ending tells.
RAW_ENDING = re.compile(
    r"\.(3fr|arw|cr[23w]|dcr|dng|erf|fff|gpr|iiq|kdc|mef|mos|mrw|nef|nrw|orf|pef|raf|raw|rw[2l]"
    r"|sr[2fw]|x3f)$",
    re.I,
)
VIDEO_ENDING = re.compile(r"\.(3gp|avi|lrv|m2ts|m4v|mkv|mov|mp4|mpe?g|mts|webm|wmv)$", re.I)

# First bytes of each format that we read. Naming the format keeps Pillow from starting
# Ghostscript for an EPS file, and from importing decoders that are not needed.
_SIGNATURES = {
    "JPEG": (b"\xff\xd8\xff",),
    "PNG": (b"\x89PNG",),
    "PPM": (b"P1", b"P2", b"P3", b"P4", b"P5", b"P6", b"Pf"),
    "GIF": (b"GIF87a", b"GIF89a"),
    "BMP": (b"BM",),
    "TIFF": (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"),
}
_HEIC_BRANDS = (b"heic", b"heix", b"hevc", b"hevx", b"heim", b"heis")
_ORIENTATION, _SUBFILE_TYPE = 274, 254  # the numbers of these TIFF and EXIF tags
_JPEG_END = b"\xff\xd9"


def format_of(head: bytes) -> str | None:
    """Pillow's name for the format of a file that starts with these bytes."""
    if head[4:8] == b"ftyp":
        if b"avif" in head or b"avis" in head:
            return "AVIF"
        return "HEIF" if any(brand in head for brand in _HEIC_BRANDS) else None
    if head[:4] == b"RIFF" and head[8:12] == b"WEBP":
        return "WEBP"
    name = next((name for name, starts in _SIGNATURES.items() if head.startswith(starts)), None)
    # These two have signatures so short that a text file can start with them.
    if (name == "PPM" and not head[2:3].isspace()) or (name == "BMP" and b"\0" not in head):
        return None
    return name


def opened(file: IO[bytes]) -> ImageFile.ImageFile:
    """The image in an open file, with its header read and its pixels not yet."""
    if RAW_ENDING.search(str(getattr(file, "name", ""))):
        raise PhotoError("a camera's raw file; export it as a JPEG")
    head = file.read(HEAD_BYTES)
    name = format_of(head)
    if name is None:
        raise PhotoError("not a picture in a supported format" if head else "the file is empty")
    file.seek(0)
    image = _decoder(name)(file)
    if name == "TIFF" and image.getexif().get(_SUBFILE_TYPE) in (1, 3):
        raise PhotoError("its first picture is a thumbnail, as in a raw file; export it as a JPEG")
    return image


def orientation_of(image: Image.Image) -> int:
    """EXIF's, from 1 to 8. As in a browser, tags that cannot be read leave a photo as stored."""
    if image.format not in ("PPM", "GIF", "BMP"):  # they have none, and asking costs an import
        with suppress(Exception):
            if (tag := image.getexif().get(_ORIENTATION, 1)) in range(1, 9):
                return int(tag)
    return 1


def with_its_end(jpeg: bytes) -> IO[bytes]:
    """A JPEG that lacks only its closing mark, mended. It raises if picture data are missing.

    A decoder fills in what is missing before that mark. So the file is also decoded with other
    bytes in the gap, and it is whole if that changes no pixel.
    """
    jpeg = jpeg.removesuffix(_JPEG_END[:1])
    mended = opened(io.BytesIO(jpeg + _JPEG_END))
    # Only a progressive JPEG cannot be decoded without the mark.
    filled = jpeg + b"\x55" * 32 + _JPEG_END * bool(mended.info.get("progressive"))
    if mended.tobytes() != opened(io.BytesIO(filled)).tobytes():
        raise OSError("the end of the picture is missing")
    return io.BytesIO(jpeg + _JPEG_END)


def _decoder(name: str) -> type[ImageFile.ImageFile]:
    """The class that reads this format. For `Image.open`, HEIC would have to be registered
    with Pillow for the whole program.
    """
    title = "WebP" if name == "WEBP" else name.title()
    try:
        module = import_module("pillow_heif" if name == "HEIF" else f"PIL.{title}ImagePlugin")
    except ImportError:
        raise PhotoError(f"HEIC needs an extra: {install_hint('heic')}") from None
    decoder: type[ImageFile.ImageFile] = getattr(module, f"{title}ImageFile")
    return decoder
