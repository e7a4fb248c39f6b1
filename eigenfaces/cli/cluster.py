from collections import Counter
from dataclasses import fields
from pathlib import Path

import click

from eigenfaces.cli import options, output, rows
from eigenfaces.cli.sorting import Sorter, photos_in
from eigenfaces.clustering import Grouped, cluster
from eigenfaces.core.recipe import Detect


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
    """Group unlabeled photos by person.

    It needs no model, but reads faster with the index of one. Give the folders that --sort-into
    makes the people's names, and you can train on them.

    \b
      eigenfaces cluster ./pile --sort-into ./faces
    """
    sorter = Sorter.asked_for(sort_into, link)
    files = photos_in(photos, sort_into)
    with output.progress("Grouping") as progress:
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
    if sorter:
        _sort(sorter, found)
    rows.exit_on_errors(sum(row.status == "error" for row in found), len(files))


def _sort(sorter: Sorter, found: list[Grouped]) -> None:
    from eigenfaces.inputs.folder_names import OTHERS
    from eigenfaces.report import folders
    from eigenfaces.report.sheets import write_sheet

    members: dict[int, list[Grouped]] = {}
    for row in found:
        if row.group:
            members.setdefault(row.group, []).append(row)
    names = folders.group_folders(
        sorter.root, {group: [row.file or "" for row in own] for group, own in members.items()}
    )
    for row in found:
        sorter.put(row.file or "", [names[row.group] if row.group else OTHERS[row.status]])
    for group, name in names.items():
        write_sheet(sorter.root / name, members[group])
    sorter.report()
