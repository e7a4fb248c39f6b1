import io
import re
from functools import partial
from pathlib import Path

import click
import numpy as np

from eigenfaces.cli import options, output, rows, summary
from eigenfaces.cli.sorting import photos_in
from eigenfaces.inputs.folders import start_of
from eigenfaces.inspecting import Signature, signatures
from eigenfaces.report.outputs import Output

_SHOWN = 6  # coordinates, as text
_NPY_MARK = b"eigenfaces signatures"  # after the array, where numpy does not look
_ROWS = re.compile(rb'file,face,person(,z\d+)+(\n|,?z?\Z)|\[\n  \{"file": .*, "signature": ')


@click.command("signatures")
@click.argument("photos", metavar="[PHOTO_OR_FOLDER]...", nargs=-1, type=options.PATH)
@options.space
@click.option(
    "--output", "target", type=options.FILE, metavar="FILE", help="Save as .csv, .json or .npy."
)
@options.force
@options.min_face
@options.saved_model
@options.output_format("csv")
def command(
    photos: tuple[str, ...],
    space: str,
    target: Path | None,
    force: bool,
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
    width = len(model.space(space).eigenvalues)
    saved = Output(target, partial(_has_signatures, width=width), force) if target else None
    files = photos_in(photos) if photos else None
    with output.progress("Reading photos") as progress:
        found = signatures(model, files, space=space, min_face=min_face, progress=progress)
    if saved and kind == "npy":
        absent, buffer = np.full(width, np.nan, np.float32), io.BytesIO()
        np.save(buffer, [absent if row.signature is None else row.signature for row in found])
        saved.write(buffer.getvalue() + _NPY_MARK)
        output.notice(f"Saved {target}")
        _show(found, width, form)
    else:
        with output.printing_to(saved):
            _show(found, width, kind or form)
    rows.exit_on_errors(sum(bool(row.error) for row in found), len(files or ()))


def _has_signatures(path: Path, width: int) -> bool:
    """An array of release 0.1.0 has no mark, and is known by its type and its width."""
    start = start_of(path, 5000)
    if not start.startswith(b"\x93NUMPY"):
        return bool(_ROWS.match(start))
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - len(_NPY_MARK)))
        marked = file.read() == _NPY_MARK
    return marked or bool(re.search(rb"'<f4'.*'shape': \(\d+, %d\)" % width, start))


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
