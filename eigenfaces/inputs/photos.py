"""Reading: any photo becomes one upright 8-bit gray Pillow image."""

import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import IO, NamedTuple, cast

import numpy as np
from PIL import Image, ImageFile, ImageOps

from eigenfaces.arrays import Array
from eigenfaces.core.errors import PhotoError, install_hint
from eigenfaces.core.geometry import Size

Photo = str | os.PathLike[str] | Image.Image | Array

MAX_PIXELS = 250_000_000
# Enough to search a photo, and to cut a face a twentieth as wide. Digests depend on it.
WORKING_SIDE = 1000
_SLACK = 0.7  # of the pixels that a face is cut to, these are enough to recognize it
_HEIC_BRANDS = (b"heic", b"heix", b"hevc", b"hevx", b"heim", b"heis")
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
_WITHOUT_EXIF = ("PPM", "GIF", "BMP")
_ENDINGS_WITHOUT_XMP = (".pbm", ".pgm", ".ppm", ".pnm", ".gif", ".bmp")
_ORIENTATION = 274  # the number of that EXIF tag
_DECODING_ERRORS = (
    OSError,
    ValueError,
    SyntaxError,
    EOFError,
    RuntimeError,
    struct.error,
    LookupError,
    TypeError,
    ArithmeticError,
)
HEAD_BYTES = 32


@dataclass(frozen=True)
class Picture:
    """A photo as the rest of the package sees it."""

    gray: Image.Image  # upright, and reduced if the photo is large
    bright: Image.Image  # the same over the whole gray range, if it is dark or flat
    full_size: Size  # of the upright photo
    source: Photo
    _sharper: dict[int, "Picture"] = field(default_factory=dict)

    @property
    def scale(self) -> float:
        """Pixels of `gray` for each pixel of the photo."""
        return self.gray.width / self.full_size[0]

    def sharp_enough(self, scale: float) -> "Picture":
        """This picture or, if it is reduced well below `scale`, the photo read again."""
        wanted, side = _SLACK * min(scale, 1), WORKING_SIDE
        if self.scale >= wanted:
            return self
        while side < wanted * max(self.full_size):
            side *= 4  # in large steps, so that a photo is seldom read a third time
        if side not in self._sharper:
            again = try_read(self.source, side)
            same = isinstance(again, Picture) and again.full_size == self.full_size
            self._sharper[side] = cast(Picture, again) if same else replace(self, _sharper={})
        return self._sharper[side]


def read(photo: Photo, side: int = WORKING_SIDE) -> Picture:
    """Read a path, a Pillow image, or an array shaped (h, w), (h, w, 3) or (h, w, 4).

    A large photo is reduced by a whole factor, until its longer side is just over `side`.
    """
    with _explained():
        if isinstance(photo, np.ndarray | Image.Image):
            image = _from_array(photo) if isinstance(photo, np.ndarray) else photo
            _check_size(image.size)
            image = ImageOps.exif_transpose(image)
            full_size = image.size
        else:
            image, full_size = _decode(photo, "L", side)
        gray = _to_gray(image)
        factor = max(gray.size) // side
        gray = gray.reduce(factor) if factor > 1 else gray
        return Picture(gray, stretched(gray), full_size, photo)


def try_read(photo: Photo | Picture, side: int = WORKING_SIDE) -> Picture | str:
    """The picture, or why there is none."""
    try:
        return photo if isinstance(photo, Picture) else read(photo, side)
    except PhotoError as error:
        return str(error)


def read_color(path: str, reduced: bool = False) -> tuple[Image.Image, Size]:
    """An upright RGB picture for people to look at, without metadata, and its full size."""
    with _explained():
        image, full_size = _decode(path, "RGB" if reduced else None)
        if image.mode not in ("RGB", "CMYK", "P", "RGBA"):
            image = _to_gray(image)
        picture = Image.new("RGB", image.size, "gray")
        alpha = image.convert("RGBA") if image.has_transparency_data else None
        picture.paste(image if alpha is None else alpha, mask=alpha)
        return picture, full_size


class Header(NamedTuple):
    size: Size  # upright
    orientation: int  # EXIF's, from 1 to 8


def header_of(path: str) -> Header:
    with _explained(), open(path, "rb") as file:
        name, image = _opened(file)
        size = image.size
        tag = image.info.get("original_orientation") or image.getexif().get(_ORIENTATION)
    orientation = int(tag) if tag and tag in range(1, 9) else 1
    upright = orientation < 5 or name in ("TIFF", "HEIF")  # these two open turned already
    return Header(size if upright else size[::-1], orientation)


def embedded_xmp(path: str) -> bytes | None:
    """Without decoding the picture."""
    if path.lower().endswith(_ENDINGS_WITHOUT_XMP):
        return None
    with _explained(), open(path, "rb") as file:
        data = _opened(file)[1].info.get("xmp")
    return data.encode() if isinstance(data, str) else data if isinstance(data, bytes) else None


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except Image.DecompressionBombError as error:
        raise PhotoError(
            "over this program's limit on pixels; raise PIL.Image.MAX_IMAGE_PIXELS"
        ) from error
    except _DECODING_ERRORS as error:
        cause = getattr(error, "strerror", None) or f"damaged or cut short ({error})"
        raise PhotoError(cause) from error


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


def _opened(file: IO[bytes]) -> tuple[str, ImageFile.ImageFile]:
    head = file.read(HEAD_BYTES)
    name = format_of(head)
    if name is None:
        raise PhotoError("not a picture in a supported format" if head else "the file is empty")
    file.seek(0)
    return name, _decoder(name)(file)


def _decode(
    path: str | os.PathLike[str], draft: str | None, side: int = WORKING_SIDE
) -> tuple[Image.Image, Size]:
    """The upright image and its full size. With `draft`, a JPEG decodes smaller, in that mode."""
    # From an open file: Pillow turns gray TIFFs wrongly when it maps them by path.
    with open(path, "rb") as file:
        name, image = _opened(file)
        _check_size(stored := image.size)
        if draft and name == "JPEG":
            shrink = max(1, max(stored) / side)
            image.draft(draft, (max(1, int(stored[0] / shrink)), max(1, int(stored[1] / shrink))))
        drafted = image.size
        image.load()
        if name not in _WITHOUT_EXIF:
            ImageOps.exif_transpose(image, in_place=True)
    if drafted == stored:
        return image, image.size
    return image, stored if image.size == drafted else stored[::-1]


def _check_size(size: Size) -> None:
    if not 0 < size[0] * size[1] <= MAX_PIXELS:
        raise PhotoError(
            f"{size[0]}x{size[1]} pixels is outside the limit of {MAX_PIXELS // 10**6} "
            "megapixels; save a smaller copy"
        )


def _to_gray(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        values = np.asarray(image)
        gray = Image.fromarray(_to_8_bits(values))
        if "transparency" not in image.info:
            return gray
        alpha = Image.fromarray(values != image.info["transparency"]).convert("L")
    elif image.has_transparency_data:
        gray, alpha = image.convert("RGBA").convert("LA").split()
    elif image.mode == "LAB":
        return image.getchannel("L")
    else:
        return image if image.mode == "L" else image.convert("L")
    return Image.composite(gray, Image.new("L", gray.size, 128), alpha)


def _to_8_bits(values: Array) -> Array:
    """Scale by the smallest usual range that holds the values: 0 to 1, or 8 to 16 bits."""
    if values.dtype == np.uint8:
        return values
    scaled = np.nan_to_num(values.astype(np.float32), posinf=0, neginf=0)
    top = float(scaled.max())
    # Resampling can push floats a little past their range.
    ranges = (1, 255, 65535) if values.dtype.kind in "fb" else (255, 1023, 4095, 16383, 65535)
    slack = 1.5 if values.dtype.kind == "f" else 1
    scaled *= 255 / next((full for full in ranges if top <= full * slack), top)
    result: Array = scaled.round().clip(0, 255).astype(np.uint8)
    return result


def _from_array(values: Array) -> Image.Image:
    if values.ndim == 3 and values.shape[2] == 1:
        values = values[..., 0]
    shaped = values.ndim == 2 or (values.ndim == 3 and values.shape[2] <= 4)
    if not shaped or not values.size or values.dtype.kind not in "buif":
        raise PhotoError(
            f"an array of {values.dtype} shaped {values.shape} is no photo; "
            "give numbers shaped (height, width) or (height, width, channels)"
        )
    return Image.fromarray(_to_8_bits(values))


def stretched(gray: Image.Image) -> Image.Image:
    """Spread a dark or flat picture over the gray range, so that resampling keeps its detail."""
    low, high = extremes(gray)
    if high - low >= 128 or high == low:
        return gray
    return gray.point(((np.arange(256) - low) * 255 // (high - low)).clip(0, 255).tolist())


def extremes(gray: Image.Image) -> tuple[int, int]:
    return cast(tuple[int, int], gray.getextrema())
