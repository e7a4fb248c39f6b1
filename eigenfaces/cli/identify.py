import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click

from eigenfaces.cli import options, output, rows, summary
from eigenfaces.core.recipe import Detect
from eigenfaces.core.results import Match
from eigenfaces.model import Model


@click.command("identify")
@click.argument("photos", metavar="PHOTO_OR_FOLDER...", nargs=-1, required=True, type=options.PATH)
@click.option(
    "--top", type=click.IntRange(1), default=1, metavar="K", help="List the K nearest people."
)
@options.rate("the model's")
@click.option(
    "--annotate",
    type=options.FOLDER,
    metavar="FOLDER",
    help="Write upright copies with boxes and names.",
)
@options.sort_into
@click.option(
    "--report", type=options.FILE, metavar="FILE.html", help="Write a page for reviewing the names."
)
@options.detect
@options.min_face
@options.saved_model
@options.output_format("csv")
def command(
    photos: tuple[str, ...],
    top: int,
    false_match_rate: float | None,
    annotate: Path | None,
    sort_into: Path | None,
    report: Path | None,
    detect: Detect | None,
    min_face: int | None,
    model_path: Path,
    form: str,
) -> None:
    """Name each face, or say "unknown" or "no-face".

    \b
      eigenfaces identify photo.png
      eigenfaces identify ./pile --top 3 --format csv > results.csv
      eigenfaces identify ./pile --sort-into ./sorted --report review.html
    """
    if report:
        from eigenfaces.report import pages, review

        pages.check_page_name(report)
    model = summary.open_model(model_path)
    files = options.photos_in(photos, annotate, sort_into)
    depth = max(top, review.CANDIDATES) if report else top
    tally: Counter[str] = Counter()
    reviewed: list[list[Match]] = []
    # Rows that scroll by on the terminal show the progress themselves.
    with output.progress("Identifying", wanted=not sys.stdout.isatty()) as progress:
        answers = model.stream(
            files, model.recipe_with(detect, min_face), depth, false_match_rate, progress
        )

        def handled() -> Iterator[list[Match]]:
            for found in answers:
                tally.update(match.status for match in found)
                if annotate or sort_into:
                    tally["copies"] += _file_away(found, model, annotate, sort_into)
                if report:
                    reviewed.append(found)
                    found = [replace(match, candidates=match.candidates[:top]) for match in found]
                yield found

        rows.show_matches(handled(), form)
    if len(files) > 1:
        kinds = ("match", "unknown", "no-face")
        output.notice(", ".join(f"{tally[kind]} {kind}" for kind in kinds))
    if sort_into:
        output.notice(f"Made {output.count(tally['copies'], 'copy', 'copies')} in {sort_into}")
    if report:
        rate = false_match_rate or model.settings.false_match_rate
        with output.progress("Writing the page") as progress:
            review.write_review(report, reviewed, model.faces, rate, progress)
        output.notice(f"Saved {report}")
    rows.exit_on_errors(tally["error"], len(files))


def _file_away(
    found: list[Match], model: Model, annotated: Path | None, sort_into: Path | None
) -> int:
    """Annotate and sort one photo. Returns how many copies the sorting made."""
    from eigenfaces.report import annotate, folders

    photo = found[0].file
    if photo is None or found[0].error:
        return 0
    if annotated:
        annotate.annotate(annotated, photo, found)
    if not sort_into:
        return 0
    others = {"unknown": folders.UNKNOWN, "no-face": folders.NO_FACE}
    names = {
        others.get(match.status) or folders.folder_name(match.person or "", model.faces.people)
        for match in found
    }
    return sum(folders.copy_into(sort_into / name, photo) for name in names)
