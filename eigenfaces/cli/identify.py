import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from eigenfaces.cli import options, output, rows, summary
from eigenfaces.cli.sorting import Sorter, photos_in
from eigenfaces.core.errors import EigenfacesError, PhotoError
from eigenfaces.core.recipe import Detect
from eigenfaces.core.results import Match, shows_all
from eigenfaces.parallel.batches import BATCH, each_in_batches

if TYPE_CHECKING:
    from eigenfaces.report.annotate import Annotated

_COPIES = 10  # annotated photos that a worker holds at a time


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
    help="Keep only the photos that show this person. If repeated, they must show all.",
)
@click.option(
    "--output",
    "target",
    type=options.FILE,
    metavar="FILE",
    help="Save the rows, as .csv for a spreadsheet or as .json.",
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
@options.force
@options.detect
@options.min_face
@options.saved_model
@options.output_format("csv")
def command(
    photos: tuple[str, ...],
    top: int,
    person: tuple[str, ...],
    target: Path | None,
    false_match_rate: float | None,
    annotate: Path | None,
    sort_into: Path | None,
    link: bool,
    xmp: bool,
    report: Path | None,
    force: bool,
    detect: Detect | None,
    min_face: int | None,
    model_path: Path,
    form: str,
) -> None:
    """Name each face, or say "unknown" or "no-face".

    \b
      eigenfaces identify photo.png
      eigenfaces identify ./pile --top 3 --output results.csv
      eigenfaces identify ./pile --sort-into ./sorted --report people.html
      eigenfaces identify ./pile --xmp
    """
    sorter = Sorter.asked_for(sort_into, link)
    target = None if target == Path("-") else target  # as usual, that is the standard output
    form = rows.format_for(target, form)
    saved = rows.matches_output(target, force) if target else None
    if report:
        from eigenfaces.report import names, pages

        page = pages.page_output(report, force)
    model = summary.open_model(model_path)
    files = photos_in(photos, sort_into, annotate)
    if sorter:
        from eigenfaces.inputs.folder_names import OTHERS, folder_names

        folders = folder_names(model.people)
    wanted = model.known(person)
    tally: Counter[str] = Counter()
    reported: list[list[Match]] = []
    identify = model.identifier(model.recipe_with(detect, min_face), top, false_match_rate)

    def work(batch: Sequence[str]) -> list[tuple[list[Match], "Annotated | PhotoError | None"]]:
        return [
            (found, _annotated(found) if annotate and shows_all(found, wanted) else None)
            for found in identify(batch)
        ]

    # Rows that scroll by on the terminal show the progress themselves.
    with output.progress("Identifying", wanted=bool(saved) or not sys.stdout.isatty()) as progress:
        answers = each_in_batches(work, files, _COPIES if annotate else BATCH, progress)

        def handled() -> Iterator[list[Match]]:
            for found, copy in answers:
                tally.update(match.status for match in found)
                if not shows_all(found, wanted):
                    if error := found[0].error:
                        output.notice(f"Skipped {found[0].file}: {error}")
                    continue
                tally["listed"] += 1
                if xmp:
                    tally[_write_sidecar(found)] += 1
                if isinstance(copy, PhotoError):
                    output.notice(f"Did not annotate {found[0].file}: {copy}.")
                elif annotate and copy:
                    copy.save_in(annotate)
                if sorter:
                    homes = {folders[m.person] if m.person else OTHERS[m.status] for m in found}
                    sorter.put(found[0].file or "", homes)
                if report:
                    reported.append(found)
                yield found

        # Excel takes a CSV for UTF-8 only if it starts with a byte order mark.
        with output.printing_to(saved, "utf-8-sig" if form == "csv" else "utf-8"):
            rows.show_matches(handled(), form)
    if len(files) > 1:
        kinds = ("match", "unknown", "no-face")
        output.notice(", ".join(f"{tally[kind]} {kind}" for kind in kinds))
    if wanted:
        searched = output.count(len(files), "photo")
        output.notice(f"Found {' with '.join(sorted(wanted))} in {tally['listed']} of {searched}")
    if xmp:
        output.notice(f"Changed {output.count(tally['written'], 'sidecar')}")
    if sorter:
        sorter.report()
    if report:
        with output.progress("Writing the page") as progress:
            names.write_names(page, reported, progress)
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


def _annotated(found: list[Match]) -> "Annotated | PhotoError | None":
    from eigenfaces.report.annotate import annotated

    try:
        return annotated(found[0].file, found) if found[0].file and not found[0].error else None
    except PhotoError as error:
        return error
