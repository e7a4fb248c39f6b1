import re
from pathlib import Path

import click
import numpy as np

from eigenfaces.cli import options, output, summary
from eigenfaces.exporter import Tile, as_picture, sheet
from eigenfaces.inspecting import reconstruct
from eigenfaces.report.pictures import save_picture, sheet_output


@click.command("reconstruct")
@click.argument("photo", type=options.PATH)
@click.option("--steps", metavar="N,N,...", help="The numbers of components to show.")
@click.option(
    "--output",
    "target",
    type=options.FILE,
    default="reconstruction.png",
    show_default=True,
    metavar="FILE.png",
    help="Where to save the picture.",
)
@options.force
@options.min_face
@options.saved_model
@options.output_format("csv")
def command(
    photo: str,
    steps: str | None,
    target: Path,
    force: bool,
    min_face: int | None,
    model_path: Path,
    form: str,
) -> None:
    """Rebuild a face from more and more components.

    The error is the root mean square of the residual, in gray levels. PSNR is in decibels, and
    SSIM is 1 for a face that is rebuilt whole. The compression ratio is the pixels over the numbers
    stored.

    \b
      eigenfaces reconstruct photo.png --steps 0,5,20,50
    """
    if steps is not None and not re.fullmatch(r"\d{1,9}(,\d{1,9}){0,99}", steps):
        raise click.BadParameter(f"{steps!r} is not a list such as 0,5,20.", param_hint="--steps")
    saved = sheet_output(target, force)
    model = summary.open_model(model_path)
    found = reconstruct(
        model, photo, list(map(int, steps.split(","))) if steps else None, min_face=min_face
    )
    face = found[0].rebuilt + found[0].residual
    rebuilt = [
        Tile(
            "",
            output.count(s.components, "number") if s.components else "mean face",
            as_picture(s.rebuilt),
        )
        for s in found
    ]
    residuals = [Tile("", f"error {s.error:.1f}", as_picture(128 + 2 * s.residual)) for s in found]
    original = Tile("", f"{face.size} pixels", as_picture(face))
    save_picture(saved, sheet([[*rebuilt, original], residuals], len(found) + 1))

    header = ["components", "numbers_stored", "share_of_pixels", "error", "psnr", "ssim"]
    header.append("compression_ratio")
    rows = [
        (
            s.components,
            s.numbers_stored,
            s.numbers_stored / face.size,
            *np.round([s.error, s.psnr, s.ssim, s.compression_ratio], 4),
        )
        for s in found
    ]
    output.rows(form, header, rows, ["d", "d", ".2%", ".2f", ".1f", ".3f", ".1f"])
    output.notice(f"Saved {target}")
