import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from eigenfaces.cli import options, output, rows, summary
from eigenfaces.core.errors import SourceError
from eigenfaces.core.recipe import Detect
from eigenfaces.core.results import Match
from eigenfaces.imaging.files import expand


@click.command("identify")
@click.argument("photos", metavar="PHOTO_OR_FOLDER...", nargs=-1, required=True, type=options.PATH)
@click.option("--top", type=int, default=1, metavar="K", help="List the K nearest people.")
@options.rate("the model's")
@options.detect
@options.model
@options.output_format("csv")
def command(
    photos: tuple[str, ...],
    top: int,
    false_match_rate: float | None,
    detect: Detect | None,
    model_path: Path,
    form: str,
) -> None:
    """Name each face, or say "unknown" or "no-face".

    \b
      eigenfaces identify photo.png
      eigenfaces identify ./photos --top 3 --format csv > results.csv
    """
    model = summary.open_model(model_path)
    files = expand(photos)
    if not files:
        raise SourceError(f"No photos in {', '.join(photos)}.")
    statuses: Counter[str] = Counter()
    # Rows that scroll by on the terminal show the progress themselves.
    with output.progress("Identifying", wanted=not sys.stdout.isatty()) as progress:
        answers = model.stream(files, top, false_match_rate, detect, progress)

        def matches() -> Iterator[list[Match]]:
            for _, found in answers:
                statuses.update(match.status for match in found)
                yield found

        rows.show_matches(matches(), form)
    rows.exit_on_errors(statuses["error"], len(files))
