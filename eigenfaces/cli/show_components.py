import shutil
import sys
from pathlib import Path

import click
import numpy as np
from PIL import Image

from eigenfaces import exporter
from eigenfaces.cli import options, output, summary
from eigenfaces.features.shape import shipped_shapes
from eigenfaces.inspecting import shape_tiles
from eigenfaces.model import Model
from eigenfaces.report.pictures import is_tile, save_picture, save_pictures, sheet_output


@click.command("show-components")
@click.option(
    "--count",
    type=click.IntRange(1),
    metavar="N",
    help="How many components to draw.  [default: 15]",
)
@click.option(
    "--output",
    "target",
    type=click.Path(path_type=Path),
    default="components.png",
    metavar="FILE.png|FOLDER",
    help="One sheet, or a folder with a file each.  [default: components.png]",
)
@options.force
@options.space
@options.saved_model
@options.output_format("csv")
def command(
    count: int | None, target: Path, force: bool, space: str, model_path: Path, form: str
) -> None:
    """Draw the mean face and the eigenfaces.

    \b
      eigenfaces show-components
      eigenfaces show-components --count 40 --output eigenfaces/
      eigenfaces show-components --space shape    # how faces differ in shape
    """
    model = summary.open_model(model_path)
    shapes = shipped_shapes() if space == "shape" else None
    chosen = shapes or model.space(space)
    eigenvalues, shares = chosen.eigenvalues, chosen.eigenvalues / (chosen.total_variance or 1)
    shown = min(count or 15, len(eigenvalues))
    if count and count > shown:
        output.notice(f"The {space} space has only {output.count(shown, 'component')}.")
    groups = [shape_tiles(model, shown)] if shapes else _tiles(model, space, shown)

    if target.is_dir() or not target.suffix:
        pictures = {tile.name: tile.picture for group in groups for tile in group}
        save_pictures(target, pictures, force, is_tile)
    else:
        across = max(5 if shapes else 8, round(shown**0.5))
        save_picture(sheet_output(target, force), exporter.sheet(groups, across))
    header = ["component", "eigenvalue", "share", "cumulative"]
    columns = (eigenvalues, shares, np.cumsum(shares))
    rows = list(zip(range(1, shown + 1), *(column.tolist() for column in columns), strict=False))
    if form == "text" and sys.stdout.isatty():
        _preview([tile.picture for tile in groups[0]])
    output.rows(form, header, rows, ["d", ".5g", ".1%", ".1%"])
    output.notice(f"Saved {target}")


def _tiles(model: Model, space: str, count: int) -> list[list[exporter.Tile]]:
    chosen, faces = model.space(space), model.faces.pixels
    if chosen is model.pixel_space:
        return [exporter.eigenface_tiles(faces, chosen.components[:count], chosen.shares)]
    coordinates = model.matcher.gallery.signatures.coordinates[:, :count]
    return [
        exporter.eigenface_tiles(
            faces, exporter.pixel_directions(faces, coordinates), chosen.shares
        ),
        exporter.filter_tiles(model.settings.describer.filters()),
    ]


def _preview(pictures: list[Image.Image]) -> None:
    """Two gray pixels a character: the upper half block and its background."""
    width = 19
    height = 2 * max(1, min(20, round(width * pictures[0].height / pictures[0].width / 2)))
    fitting = pictures[: max(1, shutil.get_terminal_size().columns // (width + 1))]
    grays = [np.asarray(p.resize((width, height)), int) * 24 // 256 + 232 for p in fitting]
    for y in range(0, height, 2):
        blocks = (
            "".join(f"\033[38;5;{a};48;5;{b}m\u2580" for a, b in gray[y : y + 2].T)
            for gray in grays
        )
        click.echo("\033[0m ".join(blocks) + "\033[0m")
