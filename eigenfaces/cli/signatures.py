from contextlib import redirect_stdout
from pathlib import Path

import click
import numpy as np

from eigenfaces.cli import options, output, rows, summary
from eigenfaces.inspecting import Signature, signatures

_SHOWN = 6  # coordinates, as text


@click.command("signatures")
@click.argument("photos", metavar="[PHOTO_OR_FOLDER]...", nargs=-1, type=options.PATH)
@options.space
@click.option(
    "--output", "target", type=options.FILE, metavar="FILE", help="Save as .csv, .json or .npy."
)
@options.min_face
@options.saved_model
@options.output_format("csv")
def command(
    photos: tuple[str, ...],
    space: str,
    target: Path | None,
    min_face: int | None,
    model_path: Path,
    form: str,
) -> None:
    """Print the coordinates of photos, or of the gallery.

    A .npy file has a row for each printed row, with NaN for a photo without a face.

    \b
      eigenfaces signatures --format csv > gallery.csv
      eigenfaces signatures ./photos --space texture --output photos.npy
    """
    kind = target and target.suffix.lower()[1:]
    if kind not in (None, "csv", "json", "npy"):
        raise click.UsageError("--output must end in .csv, .json or .npy.")
    model = summary.open_model(model_path)
    files = options.photos_in(photos) if photos else None
    with output.progress("Reading photos") as progress:
        found = signatures(model, files, space=space, min_face=min_face, progress=progress)
    width = len(model.space(space).eigenvalues)
    if target is None or kind == "npy":
        _show(found, width, form)
    if target and kind == "npy":
        absent = np.full(width, np.nan, np.float32)
        with target.open("wb") as binary:
            np.save(binary, [absent if row.signature is None else row.signature for row in found])
    elif target and kind:
        with target.open("w", -1, "utf-8", "backslashreplace", "") as file, redirect_stdout(file):
            _show(found, width, kind)
    if target:
        output.notice(f"Saved {target}")
    rows.exit_on_errors(sum(bool(row.error) for row in found), len(files or ()))


def _show(found: list[Signature], width: int, form: str) -> None:
    values: list[list[float]] = [
        [] if row.signature is None else row.signature.tolist() for row in found
    ]
    pairs = zip(found, values, strict=True)
    if form == "json":
        output.json_rows(
            row._asdict() | {"signature": None if row.signature is None else own}
            for row, own in pairs
        )
    elif form == "csv":
        header = ["file", "face", "person", *(f"z{n}" for n in range(1, width + 1))]
        cells = ([r.file, r.face, r.person, *v, *[None] * (width - len(v))] for r, v in pairs)
        output.csv_rows(header, cells)
    else:
        for row, own in pairs:
            start = " ".join(f"{value:.4g}" for value in own[:_SHOWN]) + " ..." * (width > _SHOWN)
            output.line(
                f"{row.file}: {row.error or ('no-face' if row.signature is None else start)}"
            )
