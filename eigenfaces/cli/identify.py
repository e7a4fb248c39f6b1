import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from eigenfaces.cli import options, output, rows, summary
from eigenfaces.core.errors import EigenfacesError
from eigenfaces.core.recipe import Detect
from eigenfaces.core.results import Match
from eigenfaces.model import Model, shows_all


@click.command("identify")
@click.argument("photos", metavar="PHOTO_OR_FOLDER...", nargs=-1, required=True, type=options.PATH)
@click.option(
    "--top", type=click.IntRange(1), default=1, metavar="K", help="List the K nearest people."
)
@click.option(
    "--person",
    multiple=True,
    metavar="NAME",
    shell_complete=options.complete_name,
    help="Only the photos that show this person; repeated, all of them.",
)
@options.rate("the model's")
@click.option(
    "--annotate",
    type=options.FOLDER,
    metavar="FOLDER",
    help="Write upright copies with boxes and names.",
)
@options.sort_into
@click.option("--xmp", is_flag=True, help="Write the names to photo.jpg.xmp, for photo managers.")
@click.option(
    "--report",
    type=options.FILE,
    metavar="FILE.html",
    help="Write a page of who is in which photo.",
)
@options.detect
@options.min_face
@options.saved_model
@options.output_format("csv")
def command(
    photos: tuple[str, ...],
    top: int,
    person: tuple[str, ...],
    false_match_rate: float | None,
    annotate: Path | None,
    sort_into: Path | None,
    link: bool,
    xmp: bool,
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
      eigenfaces identify ./pile --sort-into ./sorted --report people.html
      eigenfaces identify ./pile --xmp
    """
    made = options.check_link(link, sort_into)
    if report:
        from eigenfaces.report import names, pages

        pages.check_page_name(report)
    model = summary.open_model(model_path)
    files = options.photos_in(photos, annotate, sort_into)
    wanted = model.known(person)
    tally: Counter[str] = Counter()
    reported: list[list[Match]] = []
    # Rows that scroll by on the terminal show the progress themselves.
    with output.progress("Identifying", wanted=not sys.stdout.isatty()) as progress:
        answers = model.stream(
            files, model.recipe_with(detect, min_face), top, false_match_rate, progress
        )

        def handled() -> Iterator[list[Match]]:
            for found in answers:
                tally.update(match.status for match in found)
                if not shows_all(found, wanted):
                    if error := found[0].error:
                        output.notice(f"Skipped {found[0].file}: {error}")
                    continue
                if xmp:
                    tally[_write_sidecar(found)] += 1
                if annotate or sort_into:
                    tally["copies"] += _file_away(found, model, annotate, sort_into, link)
                if report:
                    reported.append(found)
                yield found

        rows.show_matches(handled(), form)
    if len(files) > 1:
        kinds = ("match", "unknown", "no-face")
        output.notice(", ".join(f"{tally[kind]} {kind}" for kind in kinds))
    if xmp:
        output.notice(f"Changed {output.count(tally['written'], 'sidecar')}")
    if sort_into:
        output.notice(f"Made {output.count(tally['copies'], *made)} in {sort_into}")
    if report:
        with output.progress("Writing the page") as progress:
            names.write_names(report, reported, progress)
        output.notice(f"Saved {report}")
    rows.exit_on_errors(tally["error"], len(files))
    if tally["refused"]:
        sys.exit(output.SOME_UNREADABLE)


def _write_sidecar(found: list[Match]) -> str:
    """Returns what came of it: "written", "kept" or "refused"."""
    from eigenfaces.report.sidecars import write_matches

    try:
        return "written" if write_matches(found) else "kept"
    except EigenfacesError as error:
        output.notice(f"Left alone: {error}.")
        return "refused"


def _file_away(
    found: list[Match], model: Model, annotated: Path | None, sort_into: Path | None, link: bool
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
    targets = {
        others.get(match.status) or folders.folder_name(match.person or "", model.faces.people)
        for match in found
    }
    return sum(folders.copy_into(sort_into / name, photo, link) for name in targets)
