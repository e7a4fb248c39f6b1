"""`explain TABLE.csv`."""

from collections.abc import Collection
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from eigenfaces.arrays import Array
from eigenfaces.core.errors import OptionError, SourceError
from eigenfaces.core.options import Scaling, check_choice, check_count
from eigenfaces.inputs.folders import PathLike
from eigenfaces.inputs.numbers import Decimal
from eigenfaces.pca.gram import fit_space
from eigenfaces.pca.standardize import fit_scaler
from eigenfaces.stats import association, describe
from eigenfaces.stats.factors import factor_analysis
from eigenfaces.stats.table import Column, DataTable, read_table

MOST_PAIRS = 300
MOST_LEVELS = 50
_LABEL_NAMES = ("", "id", "index", "row", "no", "nr", "#")
_MOST_POINTS = 1000


def explain_table(
    path: PathLike,
    *,
    weights: str | None = None,
    scaling: Scaling = "standardize",
    components: int | None = None,
    factors: int | None = None,
    control: str | None = None,
    nominal: Collection[str] = (),
    decimal: Decimal | None = None,
    header: bool | None = None,
) -> dict[str, Any]:
    """Every statistic that applies to a CSV. Matrices are numpy arrays.

    Args:
        weights: The column of probabilities, if the rows are a distribution and not a sample.
        scaling: What is done to the columns before their components are taken.
        components, factors: How many of each. Default: all components, and no factors.
        control: The column to hold fixed in the tests on numbers.
        nominal: The columns whose numbers are categories.
        decimal, header: The decimal mark, and whether there is a header. Default: as it looks.
    """
    check_choice("scaling", scaling, Scaling)
    check_choice("decimal", decimal or "point", Decimal)
    check_count("components", 1 if components is None else components, 1)
    table = read_table(Path(path), nominal, decimal, header)
    for name in nominal:
        table.column(name)
    notices = list(table.notices)
    probabilities = None if weights is None else _probabilities(table, weights, notices)
    columns = [c for c in table.columns if weights is None or c is not table.column(weights)]
    labels = [column for column in columns if _is_label(column)]
    notices += [
        f"The column {c.name!r} is not analyzed: it "
        + ("only labels the rows." if _is_distinct(c) else f"has over {MOST_LEVELS} categories.")
        for c in labels
    ]
    columns = [column for column in columns if not _is_label(column)]
    if probabilities is not None:
        possible = probabilities > 0
        columns = [c._replace(values=np.where(possible, c.values, np.nan)) for c in columns]
    notices += [
        f"The column {c.name!r} has under two values." for c in columns if c.present.sum() < 2
    ]
    columns = [column for column in columns if column.present.sum() > 1]
    if not columns:
        raise SourceError(f"{path} has no column of numbers or of categories to analyze.")
    numbers = [column for column in columns if column.levels is None]
    complete = np.all([column.present for column in numbers] or [table.lines > 0], axis=0)

    found: dict[str, Any] = {
        "table": str(path),
        "rows": len(table.lines),
        "divisor": "n-1" if weights is None else f"none: probability weights from {weights!r}",
        "scaling": scaling,
        "variables": [column.name for column in numbers],
        "missing": table.missing(),
        "lines_left_out": table.lines[~complete],
        "summary": {c.name: _summary(c, probabilities) for c in numbers},
        "nominal": {c.name: _frequencies(c, probabilities) for c in columns if c.levels},
        "covariance": None,
        "eigenvalues": None,
        "factors": None,
    }
    if numbers and complete.sum() > 1:
        rows = np.column_stack([column.values[complete] for column in numbers])
        own = _normalized(probabilities, complete)
        found |= _components(rows, own, scaling, components, factors)
        named = labels[0].text if labels else lambda row: f"line {table.lines[row]}"
        found["label_column"] = labels[0].name if labels else None
        found["labels"] = [named(row) for row in np.flatnonzero(complete).tolist()]
    elif factors is not None:
        raise OptionError("factors need numeric columns with complete rows")
    elif numbers:
        notices.append("Under two rows have every number, so there are no components.")
    held = None if control is None else table.column(control)
    if held is not None and weights is not None:
        raise OptionError("control needs a sample, and probability weights are not one")
    found["associations"] = _associations(columns, probabilities, held, notices)
    return found | {"notices": notices, "control": held and held.name}


def _is_label(column: Column) -> bool:
    if column.levels is None:
        return column.name.casefold() in _LABEL_NAMES and _is_distinct(column)
    return len(column.levels) > MOST_LEVELS or _is_distinct(column)


def _is_distinct(column: Column) -> bool:
    values = column.values[column.present]
    return len(np.unique(values)) == len(values) > 0


def _probabilities(table: DataTable, name: str, notices: list[str]) -> Array:
    column = table.column(name)
    bad = ~(column.values >= 0) | (column.levels is not None)
    if bad.any() or np.count_nonzero(column.values) < 2:
        raise SourceError(
            f"Line {table.lines[bad.argmax()]}: the weights in {name!r} must be numbers, none "
            "missing or negative, and at least two above zero."
        )
    total = column.values.sum()
    if abs(total - 1) > 1e-9:
        notices.append(f"The weights sum to {total:g}, and were divided by that.")
    result: Array = column.values / total
    return result


def _normalized(weights: Array | None, rows: Array) -> Array | None:
    return None if weights is None else weights[rows] / weights[rows].sum()


def _summary(column: Column, weights: Array | None) -> dict[str, Any]:
    found = describe.describe(
        column.values[column.present, None], _normalized(weights, column.present)
    )
    modes = describe.modes(column.values[column.present], _normalized(weights, column.present))
    summary = {"n": int(column.present.sum())} | {name: value[0] for name, value in found.items()}
    return summary | {"mode": min(modes, default=None), "modes": modes}


def _frequencies(column: Column, weights: Array | None) -> dict[str, Any]:
    levels, present = column.levels or (), column.present
    counts = np.bincount(
        column.values[present].astype(int), _normalized(weights, present), len(levels)
    )
    modes = describe.modes(column.values[present], _normalized(weights, present))
    return {
        "mode": levels[int(modes[0])] if modes else None,
        "counts": dict(zip(levels, counts.tolist(), strict=True)),
    }


def _components(
    rows: Array, weights: Array | None, scaling: Scaling, count: int | None, factors: int | None
) -> dict[str, Any]:
    covariance = describe.covariance(rows, weights)
    covariance[np.ptp(rows, axis=0) == 0] = covariance[:, np.ptp(rows, axis=0) == 0] = 0
    if scaling == "per-image" and (rows.shape[1] < 2 or factors is not None):
        raise OptionError("per-image scaling needs two numeric columns, and gives no factors")
    scaler = fit_scaler(rows, scaling, weights)
    space, scores = fit_space(rows, scaler, count, weights=weights)
    return {
        "means": np.average(rows, axis=0, weights=weights),
        "covariance": covariance,
        "correlation": describe.correlation(covariance),
        "eigenvalues": space.eigenvalues,
        "shares": space.shares,
        "total_variance": space.total_variance,
        "components": space.components,
        "loadings": space.components.T * np.sqrt(space.eigenvalues),
        "scores": scores.coordinates,
        "reconstruction": space.reconstruct(scores.coordinates, rows),
        "factors": None
        if factors is None
        else factor_analysis(scaler.apply(rows), factors, weights),
    }


def _associations(
    columns: list[Column], weights: Array | None, held: Column | None, notices: list[str]
) -> list[dict[str, Any]]:
    pairs = list(combinations([column for column in columns if column is not held], 2))
    family = len(pairs)
    if family > MOST_PAIRS:
        notices.append(f"Only the first {MOST_PAIRS} of {family} pairs of columns are tested.")
    found: list[dict[str, Any]] = []
    untested: dict[str, list[str]] = {}
    for a, b in pairs[:MOST_PAIRS]:
        if isinstance(test := _pair(a, b, weights, held), str):
            untested.setdefault(test, []).append(f"{a.name} with {b.name}")
        else:
            found.append(test)
    notices += [f"Not tested, as {why}: {'; '.join(own)}." for why, own in untested.items()]
    association.add_holm(found, family if family > MOST_PAIRS else None)
    return found


def _pair(a: Column, b: Column, weights: Array | None, held: Column | None) -> dict[str, Any] | str:
    """The test of two columns, or why there is none."""
    a, b = (b, a) if b.levels and not a.levels else (a, b)
    rows = a.present & b.present & (True if held is None else held.present)
    x, y, own = a.values[rows], b.values[rows], _normalized(weights, rows) if rows.any() else None
    if len(x) < 3 or not np.ptp(x) or not np.ptp(y):
        return "they share under three rows, or one is constant in those"
    head = {"x": a.name, "y": b.name, "n": len(x)}
    fixed = None if held is None else association.design(held.values[rows], held.levels is not None)
    if a.levels and b.levels:
        levels = [[c.levels[int(v)] for v in np.unique(c.values[rows])] for c in (a, b) if c.levels]
        table = association.contingency(x, y, own)
        return head | {"kind": "nominal", "levels": levels, **association.nominal(table)}
    if a.levels:
        if own is not None:
            return "a test between groups needs a sample, and weights are not one"
        if fixed is not None:
            y = association.residuals(association.design(y, False), fixed)[0].ravel().round(9)
        return head | {"kind": "groups", **association.between_groups(y, x)}
    test = association.numeric(x, y, own)
    test["partial"] = None if fixed is None else association.partial_rank(x, y, fixed)
    points = np.column_stack([x, y])[describe.sample(len(x), _MOST_POINTS)]
    return head | {
        "kind": "numeric",
        **test,
        "p": (test["partial"] or test["pearson"])["p"],
        "points": points,
    }
