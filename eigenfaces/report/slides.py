"""Save a page of `explain` alone, or in a folder with each of its figures as a file."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from PIL import Image

from eigenfaces.report.pages import page_output, write_page
from eigenfaces.report.pictures import save_pictures

if TYPE_CHECKING:
    from eigenfaces.report.charts import Chart

_HEIGHT = 430  # pixels that a face gets at least, so that a slide need not blur it


class Page(NamedTuple):
    template: str
    values: dict[str, Any]
    pictures: dict[str, Image.Image]  # of faces
    charts: dict[str, "Chart"]


class Destination:
    """Making one checks that it may be written, so make it before the work."""

    def __init__(self, path: Path, name: str, force: bool) -> None:
        """`name` is that of the page, if `path` is a folder."""
        self._folder = path if path.is_dir() or not path.suffix else None
        self.page = page_output(path / name if self._folder else path, force)

    def write(self, page: Page) -> None:
        if self._folder:
            files = {name: _enlarged(picture) for name, picture in page.pictures.items()}
            files |= {name: chart.picture for name, chart in page.charts.items()}
            save_pictures(self._folder, files, self.page.force)
        write_page(
            self.page, page.template, pictures=page.pictures, charts=page.charts, **page.values
        )


def _enlarged(picture: Image.Image) -> Image.Image:
    factor = -(-_HEIGHT // max(picture.height, picture.width // 2))
    return picture.resize((picture.width * factor, picture.height * factor))
