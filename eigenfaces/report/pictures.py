"""Pictures as output files, and telling ours from a user's."""

import io
from collections.abc import Callable, Mapping
from pathlib import Path

from PIL import Image
from PIL.PngImagePlugin import PngInfo

from eigenfaces.core.errors import OptionError
from eigenfaces.exporter import is_sheet
from eigenfaces.inputs.folders import FIGURE_MARK, PHOTO_ENDING, has_mark, start_of
from eigenfaces.inputs.photos import Picture, try_read
from eigenfaces.report.outputs import Output

_ANY_SIZE = 10**6  # a side to read pictures at, so that none is reduced


def sheet_output(path: Path, force: bool) -> Output:
    """The place for one sheet of tiles, in the format that its ending names."""
    if not PHOTO_ENDING.search(path.name) or path.suffix.lower() in (".heic", ".heif"):
        raise OptionError(f"{path} is not a name for a picture; end it in .png")
    return Output(path, _is_sheet, force)


def save_picture(output: Output, picture: Image.Image) -> None:
    output.write(encoded(picture, output.path.suffix))


def encoded(
    picture: Image.Image, ending: str, mark: str = FIGURE_MARK, **settings: object
) -> bytes:
    """A file of this ending. `mark` becomes its comment, and `settings` go to Pillow's `save`."""
    ending, buffer, comment = ending.lower(), io.BytesIO(), PngInfo()
    comment.add_text("Comment", mark)
    form = "PNG" if ending == ".png" else Image.registered_extensions()[ending]
    picture.save(buffer, form, comment=mark, pnginfo=comment, **settings)
    return buffer.getvalue()


def save_pictures(
    folder: Path,
    pictures: Mapping[str, Image.Image],
    force: bool,
    is_ours: Callable[[Path], bool] | None = None,
) -> None:
    """A PNG file for each name. If one of them must not be replaced, none is written."""
    outputs = [Output(folder / f"{name}.png", is_ours or has_mark, force) for name in pictures]
    for output, picture in zip(outputs, pictures.values(), strict=True):
        save_picture(output, picture)


def is_tile(path: Path) -> bool:
    """Those of release 0.1.0 have no mark: they are bare gray PNGs beside the first component."""
    bare_gray = start_of(path, 41)[24:26] == b"\x08\x00" and start_of(path, 41).endswith(b"IDAT")
    return has_mark(path) or (bare_gray and path.with_name("component-001.png").is_file())


def _is_sheet(path: Path) -> bool:
    """By its layout, as not every format has room for a mark."""
    picture = try_read(path, _ANY_SIZE)
    return isinstance(picture, Picture) and is_sheet(picture.gray)
