"""The folder that `evaluate --output` writes."""

import json
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

from eigenfaces.core.errors import EigenfacesError
from eigenfaces.evaluation.result import Evaluation, Mistake
from eigenfaces.exporter import Tile, as_picture, sheet
from eigenfaces.inputs.delimited import write_rows
from eigenfaces.inputs.folders import is_clutter
from eigenfaces.report import evaluation_text
from eigenfaces.report.evaluation_charts import NAMES, charts_of
from eigenfaces.report.outputs import Output
from eigenfaces.report.pages import write_page
from eigenfaces.report.pictures import save_picture

_FILES = [f"{name}.png" for name in (*NAMES, "mistakes")] + [
    "splits.csv",
    "probes.csv",
    "sweep.csv",
]


def check_folder(folder: Path, force: bool) -> None:
    """It must be new, empty, or that of an earlier evaluation."""
    used = folder.exists() and not all(is_clutter(path.name) for path in folder.iterdir())
    if used and not force and not _has_summary(folder):
        raise EigenfacesError(
            f"{folder} holds other files. Give --output a new or empty folder, or pass --force."
        )


def _has_summary(folder: Path) -> bool:
    with suppress(OSError, ValueError, LookupError, TypeError):
        summary = json.loads((folder / "summary.json").read_bytes())
        return "protocol" in summary and "eigenfaces" in summary["versions"]
    return False


def write_evaluation(folder: Path, evaluation: Evaluation, command: str, force: bool) -> None:
    """`command` is the line that repeats it."""
    check_folder(folder, force)
    summary, earlier, written = evaluation.summary, _has_summary(folder), set()

    def output(name: str) -> Output:
        written.add(name)
        return Output(folder / name, lambda _: earlier, force)

    more = {"notices": evaluation.notes.notices, "command": command}
    # The summary comes first, as it marks the folder as ours.
    output("summary.json").write(json.dumps(summary | more, indent=2).encode())
    for name, table in evaluation.tables.items():
        with output(f"{name}.csv").text() as file:
            write_rows(file, table.header, table.rows())
    if summary.get("sweep"):
        with output("sweep.csv").text() as file:
            write_rows(file, *evaluation_text.csv_table(summary))
    charts = charts_of(summary)
    for name, chart in charts.items():
        save_picture(output(f"{name}.png"), chart.picture)
    if evaluation.mistakes:
        save_picture(output("mistakes.png"), _sheet_of(evaluation.mistakes))
    for name in set(_FILES) - written if earlier else ():  # they would pass for this run's
        (folder / name).unlink(missing_ok=True)
    write_page(
        output("report.html"),
        "evaluation.html",
        summary=summary,
        text=evaluation_text,
        notes=evaluation.notes,
        charts=charts,
        mistakes=evaluation.mistakes,
        as_picture=as_picture,
        command=command,
    )


def _sheet_of(mistakes: list[Mistake]) -> Image.Image:
    """Each kind starts a new line."""
    kinds: dict[str, list[Tile]] = {}
    for mistake in mistakes:
        caption = f"{mistake.kind.replace('_', ' ')}: {', '.join(mistake.labels)}"
        kinds.setdefault(mistake.kind, []).append(
            Tile("", caption, as_picture(np.hstack(mistake.faces)))
        )
    return sheet(list(kinds.values()), 4)
