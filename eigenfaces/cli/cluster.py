from collections import Counter
from dataclasses import fields
from pathlib import Path

import click

from eigenfaces.cli import options, output, rows
from eigenfaces.clustering import cluster
from eigenfaces.core.recipe import Detect
from eigenfaces.core.results import Grouped
from eigenfaces.report import folders


@click.command("cluster")
@click.argument("photos", metavar="FOLDER...", nargs=-1, required=True, type=options.PATH)
@options.sort_into
@options.detect
@options.min_face
@options.embedding
@options.model
@options.output_format("csv")
def command(
    photos: tuple[str, ...],
    sort_into: Path | None,
    link: bool,
    detect: Detect | None,
    min_face: int | None,
    embedding: str | None,
    model_path: Path,
    form: str,
) -> None:
    """Group unlabeled photos by person. It needs no model, but uses the index of one.

    Rename the folders that --sort-into makes, and they are a training folder.

    \b
      eigenfaces cluster ./pile --sort-into ./faces
    """
    made = options.check_link(link, sort_into)
    files = options.photos_in(photos, sort_into)
    with output.progress("Reading photos") as progress:
        found = cluster(
            files,
            detect=detect or "auto",
            min_face=min_face,
            embedding=embedding,
            model=model_path,
            progress=progress,
        )
    sizes = Counter(row.group for row in found if row.group)
    if form == "json":
        output.json_rows(map(vars, found))
    elif form == "csv":
        cells = ((vars(row) | {"box": rows.box_text(row.box)}).values() for row in found)
        output.csv_rows([field.name for field in fields(Grouped)], cells)
    else:
        for row in sorted(found, key=lambda row: row.group or len(found) + 1):
            answer = f"group {row.group}" if row.group else row.status
            face = f" face {row.face}" if (row.face or 0) > 1 else ""
            output.line(f"{row.file}{face}: {answer}{f': {row.error}' if row.error else ''}")
    alone = sum(row.status == "alone" for row in found)
    output.notice(f"{output.count(len(sizes), 'group')}; {output.count(alone, 'face')} in none.")
    if sort_into:
        members: dict[int, list[Grouped]] = {}
        for row in found:
            if row.group and row.file:
                members.setdefault(row.group, []).append(row)
        names = folders.group_folders(
            sort_into, {group: [row.file or "" for row in own] for group, own in members.items()}
        )
        others = {"alone": folders.UNKNOWN, "no-face": folders.NO_FACE}
        copies = sum(
            folders.copy_into(
                sort_into / (others.get(row.status) or names[row.group or 0]), row.file, link
            )
            for row in found
            if row.file and not row.error
        )
        from eigenfaces.report.sheets import write_sheet

        for group, name in names.items():
            write_sheet(sort_into / name, members[group])
        output.notice(f"Made {output.count(copies, *made)} in {sort_into}")
    rows.exit_on_errors(sum(row.status == "error" for row in found), len(files))
