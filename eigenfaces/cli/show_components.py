import shutil
import sys
from pathlib import Path

import click
import numpy as np
from PIL import Image

from eigenfaces import exporter
from eigenfaces.cli import options, output, summary


@click.command("show-components")
@click.option("--count", type=click.IntRange(1), metavar="N", help="How many.  [default: 15]")
@click.option(
    "--output",
    "target",
    type=click.Path(path_type=Path),
    default="components.png",
    metavar="FILE.png|FOLDER",
    help="One sheet, or a folder with a file each.  [default: components.png]",
)
@options.space
@options.model
@options.output_format("csv")
def command(count: int | None, target: Path, space: str, model_path: Path, form: str) -> None:
    """Draw the mean face and the eigenfaces.

    \b
      eigenfaces show-components
      eigenfaces show-components --count 40 --output eigenfaces/
    """
    model = summary.open_model(model_path)
    chosen = model.space(space)
    shown = min(count or 15, len(chosen.eigenvalues))
    if count and count > shown:
        output.notice(f"The {space} space has only {output.count(shown, 'component')}.")
    faces, directions = model.faces.pixels, chosen.components[:shown]
    filters = []
    if chosen is not model.space("pixel"):
        coordinates = model.matcher.gallery.signatures.coordinates
        directions = exporter.pixel_directions(faces, coordinates[:, :shown])
        filters = exporter.filter_tiles(model.settings.describer.filters())
    groups = [exporter.eigenface_tiles(faces, directions, chosen.shares), filters]

    if target.is_dir() or not target.suffix:
        target.mkdir(parents=True, exist_ok=True)
        for tile in (tile for group in groups for tile in group):
            tile.picture.save(target / f"{tile.name}.png")
    else:
        output.save_picture(exporter.sheet(groups, max(8, round(shown**0.5))), target)

    header = ["component", "eigenvalue", "share", "cumulative"]
    columns = (chosen.eigenvalues, chosen.shares, np.cumsum(chosen.shares))
    rows = list(zip(range(1, shown + 1), *(column.tolist() for column in columns), strict=False))
    if form == "text" and sys.stdout.isatty():
        _preview([tile.picture for tile in groups[0]])
    output.rows(form, header, rows, ["d", ".5g", ".1%", ".1%"])
    output.notice(f"Saved {target}")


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
