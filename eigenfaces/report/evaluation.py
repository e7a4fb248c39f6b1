"""The folder that `evaluate --output` writes."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator, PercentFormatter
from PIL import Image

from eigenfaces.core.errors import EigenfacesError
from eigenfaces.evaluation.result import Evaluation
from eigenfaces.exporter import Tile, sheet
from eigenfaces.inputs.delimited import write_rows
from eigenfaces.inputs.folders import is_clutter
from eigenfaces.report import charts, evaluation_text
from eigenfaces.report.outputs import Output
from eigenfaces.report.pages import data_url, write_page
from eigenfaces.report.pictures import save_picture

_CAPTIONS = {
    "cmc": "How often the right person is among the nearest k (the CMC curve).",
    "roc": "Genuine pairs accepted against other pairs accepted (the ROC curve).",
    "open-set": "Known faces matched against strangers named. The dot is the rate that was set.",
    "confusion": "Probes by who they show and who came nearest.",
}
_FILES = [f"{name}.png" for name in (*_CAPTIONS, "mistakes")] + ["splits.csv", "probes.csv"]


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


def write_evaluation(folder: Path, evaluation: Evaluation, force: bool = False) -> None:
    check_folder(folder, force)
    summary, earlier, written = evaluation.summary, _has_summary(folder), set()

    def output(name: str) -> Output:
        written.add(name)
        return Output(folder / name, lambda _: earlier, force)

    notices = {"notices": evaluation.notes.notices}
    # The summary comes first, as it marks the folder as ours.
    output("summary.json").write(json.dumps(summary | notices, indent=2).encode())
    for name, table in evaluation.tables.items():
        with output(f"{name}.csv").text() as file:
            write_rows(file, table.header, table.rows())
    figures = _figures(summary)
    for name, figure in figures.items():
        save_picture(output(f"{name}.png"), figure)
    pairs = [Image.fromarray(np.hstack(mistake.faces)) for mistake in evaluation.mistakes]
    if pairs:
        tiles = [Tile("", f"mistake {number}", pair) for number, pair in enumerate(pairs, 1)]
        save_picture(output("mistakes.png"), sheet([tiles], 4))
    for name in set(_FILES) - written if earlier else ():  # they would pass for this run's
        (folder / name).unlink(missing_ok=True)
    write_page(
        output("report.html"),
        "evaluation.html",
        summary=summary,
        text=evaluation_text,
        notes=evaluation.notes,
        figures=[(data_url(figure, "PNG"), _CAPTIONS[name]) for name, figure in figures.items()],
        mistakes=list(zip(evaluation.mistakes, map(data_url, pairs), strict=True)),
    )


def _figures(summary: dict[str, Any]) -> dict[str, Image.Image]:
    curves = {}
    if cmc := summary.get("cmc"):
        curves["cmc"] = axes = charts.new_chart("k", "right person in the nearest k")
        axes.plot(range(1, len(cmc) + 1), cmc, ".-", color=charts.BLUE)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if summary["roc"]:
        curves["roc"] = axes = charts.new_chart("false accepts", "true accepts")
        axes.step(*np.transpose(summary["roc"]), color=charts.BLUE, where="post")
    if points := summary.get("open_set"):
        curves["open-set"] = axes = charts.new_chart("strangers named", "known faces matched")
        axes.plot(
            *([p[name] for p in points] for name in ("strangers_named", "matched")),
            color=charts.BLUE,
        )
        axes.plot(
            summary["strangers_named"], summary["matched"], "o", color=charts.ORANGE, clip_on=False
        )
    for name, axes in curves.items():
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.set_ylim(top=min(axes.get_ylim()[1], 1.002))
        if name != "cmc":
            axes.set_xscale("symlog", linthresh=0.001)
            axes.set_xlim(0, 1)
            axes.set_xticks([0, 0.001, 0.01, 0.1, 1], ["0", "0.1%", "1%", "10%", "100%"])
    figures = {name: charts.finished(axes) for name, axes in curves.items()}
    if confusion := summary.get("confusion"):
        axes, people = charts.new_chart("nearest", "shown", (6.4, 5.6)), confusion["people"]
        matrix = np.array(confusion["matrix"])
        figures["confusion"] = charts.matrix_chart(
            axes, matrix, people, [*people, "(no face)"], cmap="Blues"
        )
    return figures
