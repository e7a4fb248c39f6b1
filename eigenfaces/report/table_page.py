"""The page of `explain` on a table."""

import os
from typing import Any

from eigenfaces.report import statistics_charts as charts
from eigenfaces.report import statistics_text as text
from eigenfaces.report.slides import Page

_MOST_SCATTERS = 8
_MOST_LINE_NUMBERS = 25  # rows that the biplot names by their line, where no column names them


def table_page(found: dict[str, Any]) -> Page:
    drawn, names, notices = {}, found["variables"], list(found["notices"])
    if found["eigenvalues"] is not None and len(found["eigenvalues"]):
        named = found["label_column"] is not None or len(found["labels"]) <= _MOST_LINE_NUMBERS
        rows = found["labels"] if named else []
        drawn = {
            "scree": charts.scree(found["shares"]),
            "correlation": charts.matrix(found["correlation"], "The correlations.", names=names),
            "biplot": charts.biplot(found["scores"], found["loadings"], rows, names),
        }
    numeric = [test for test in found["associations"] if test["kind"] == "numeric"]
    numeric.sort(key=lambda test: -abs(test["pearson"]["r"]))
    for number, test in enumerate(numeric[:_MOST_SCATTERS], 1):
        caption = f"Pearson's r is {test['pearson']['r']:.3f}"
        caption += ", with nothing held fixed." if found["control"] else "."
        drawn[f"scatter-{number}"] = charts.scatter(test, test["x"], test["y"], caption, test["n"])
    if len(numeric) > _MOST_SCATTERS:
        notices.append(
            f"Of the {len(numeric)} pairs of numbers, the {_MOST_SCATTERS} with the strongest "
            "correlation are drawn."
        )
    sections = list(text.table_sections(found | {"table": os.path.basename(found["table"])}))
    return Page("table.html", {"sections": sections, "notices": notices}, {}, drawn)
