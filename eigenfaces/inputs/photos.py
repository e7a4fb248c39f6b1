"""Reading: any photo becomes one upright 8-bit gray Pillow image."""

import math
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from threading import Lock
from typing import NamedTuple, cast

import numpy as np
from PIL import Image

from eigenfaces.arrays import Array
from eigenfaces.core.errors import PhotoError
from eigenfaces.core.geometry import Size
from eigenfaces.inputs.formats import opened, orientation_of, with_its_end

Photo = str | os.PathLike[str] | Image.Image | Array

MAX_PIXELS = 250_000_000
# Enough to search a photo, and to cut a face a twentieth as wide. Digests depend on it.
WORKING_SIDE = 1000
_SLACK = 0.7  # of the pixels that a face is cut to, these are enough to recognize it
_ENDINGS_WITHOUT_XMP = (".pbm", ".pgm", ".ppm", ".pnm", ".gif", ".bmp")
_UPRIGHT = {  # what each EXIF orientation asks for
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
# A caller may give one unloaded image twice, and two threads must not load it at once.
_LOADING = [Lock() for _ in range(61)]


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

    @property
    def digest(self) -> str:
        """Saved models know their photos by this, so it must never change."""
        pixels = self.gray.tobytes()
        return f"{zlib.crc32(pixels):08x}{zlib.adler32(pixels):08x}"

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
            with _LOADING[id(image) % len(_LOADING)]:
                image = _upright(image)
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
        if image.has_transparency_data:
            layer, image = image.convert("RGBA"), Image.new("RGB", image.size, "gray")
            image.paste(layer, mask=layer)
        elif image.mode != "RGB":
            image = image.convert("RGB")
        image.info = {}
        return image, full_size


class Header(NamedTuple):
    size: Size  # upright
    orientation: int  # EXIF's, from 1 to 8


def header_of(path: str) -> Header:
    with _explained(), open(path, "rb") as file:
        image = opened(file)
        size, orientation = image.size, image.info.get("original_orientation")
        if orientation not in _UPRIGHT:
            orientation = orientation_of(image)
    upright = orientation < 5 or image.format in ("TIFF", "HEIF")  # these open turned already
    return Header(size if upright else size[::-1], orientation)


def embedded_xmp(path: str) -> bytes | None:
    """Without decoding the picture."""
    if path.lower().endswith(_ENDINGS_WITHOUT_XMP):
        return None
    with _explained(), open(path, "rb") as file:
        data = opened(file).info.get("xmp")
    return data.encode() if isinstance(data, str) else data if isinstance(data, bytes) else None


@contextmanager
def _explained() -> Iterator[None]:
    """A decoder may raise anything on a damaged file, and one photo must never end a batch."""
    try:
        yield
    except PhotoError:
        raise
    except Image.DecompressionBombError as error:
        raise PhotoError(
            "over this program's limit on pixels; raise PIL.Image.MAX_IMAGE_PIXELS"
        ) from error
    except MemoryError:
        raise PhotoError("too large for this machine's memory; save a smaller copy") from None
    except Exception as error:
        cause = getattr(error, "strerror", None) or f"damaged or cut short ({error})"
        raise PhotoError(cause) from error


def _decode(
    path: str | os.PathLike[str], draft: str | None, side: int = WORKING_SIDE
) -> tuple[Image.Image, Size]:
    """The upright image and its full size. With `draft`, a JPEG decodes smaller, in that mode."""

    def decoded(image: Image.Image) -> tuple[Image.Image, Size]:
        _check_size(stored := image.size)
        # In older Pillows, only `Image.open` obeys the limit that the host program has set.
        if math.prod(stored) > 2 * (Image.MAX_IMAGE_PIXELS or math.inf):
            raise Image.DecompressionBombError
        if draft and image.format == "JPEG":
            shrink = max(1, max(stored) / side)
            image.draft(draft, (max(1, int(stored[0] / shrink)), max(1, int(stored[1] / shrink))))
        drafted, upright = image.size, _upright(image)
        if drafted == stored:
            return upright, upright.size
        return upright, stored if upright.size == drafted else stored[::-1]

    # From an open file: Pillow turns gray TIFFs wrongly when it maps them by path.
    with open(path, "rb") as file:
        image = opened(file)
        try:
            return decoded(image)
        except OSError:
            if image.format != "JPEG":
                raise
            file.seek(0)
            return decoded(opened(with_its_end(file.read())))


def _upright(image: Image.Image) -> Image.Image:
    """Pillow's own `exif_transpose` also rewrites every tag, and fails on an odd one."""
    image.load()
    turn = _UPRIGHT.get(orientation_of(image))
    return image if turn is None else image.transpose(turn)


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
    low, top = float(scaled.min()), float(scaled.max())
    # Resampling can push floats a little past their range. Any further, and they were centered.
    if low < min(top, -0.2 * abs(top)):
        return _to_8_bits((scaled - low) / (top - low))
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
