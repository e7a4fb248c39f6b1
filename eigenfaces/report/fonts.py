"""A font that can write a name."""

from contextlib import suppress
from functools import cache

from PIL import ImageFont

# For scripts that DejaVu lacks: the usual fonts of Linux, macOS and Windows.
_SYSTEM_FONTS = (
    "NotoSansCJK-Regular.ttc",
    "DroidSansFallbackFull.ttf",
    "NanumGothic.ttf",
    "Arial Unicode.ttf",
    "AppleSDGothicNeo.ttc",
    "malgun.ttf",
    "msyh.ttc",
    "Nirmala.ttf",
)


@cache
def drawable(text: str) -> tuple[str, str]:
    """The text and a font file for it. Letters that no font has become escapes, not boxes."""
    for font in _fonts():
        if all(_has(font, letter) for letter in text):
            return text, str(font.path)
    font = _fonts()[0]
    return "".join(c if _has(font, c) else ascii(c)[1:-1] for c in text), str(font.path)


@cache
def _fonts() -> list[ImageFont.FreeTypeFont]:
    from matplotlib.font_manager import findfont

    fonts = [ImageFont.truetype(findfont("DejaVu Sans"))]  # it comes with matplotlib
    for name in _SYSTEM_FONTS:
        with suppress(OSError):
            fonts.append(ImageFont.truetype(name))
    return fonts


def _has(font: ImageFont.FreeTypeFont, letter: str) -> bool:
    if not letter.isprintable():
        return False
    return letter.isascii() or bytes(font.getmask(letter)) != bytes(font.getmask("\U0010fffd"))
