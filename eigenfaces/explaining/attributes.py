"""`explain --attributes`: which components go with which attribute of the photos."""

import os
from collections import defaultdict
from collections.abc import Collection
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from eigenfaces.arrays import Array
from eigenfaces.core.errors import SourceError
from eigenfaces.core.names import as_name
from eigenfaces.explaining.table import MOST_LEVELS
from eigenfaces.features.copies import near_copy_numbers
from eigenfaces.inputs.numbers import Decimal
from eigenfaces.matching.held_out import held_out_hits
from eigenfaces.model import Model
from eigenfaces.stats import association, by_person
from eigenfaces.stats.table import Column, DataTable, read_table

MAX_ATTRIBUTES = 50
_MOST_NOMINAL_PAIRS = 30
_FILE_KEYS, _PERSON_KEYS = ("file", "photo", "path", "image", "filename"), ("person", "name")


def explain_attributes(
    model: Model,
    scores: Array,
    path: Path,
    control: str | None,
    nominal: Collection[str],
    decimal: Decimal | None,
) -> dict[str, Any]:
    """`scores` are the gallery's leading coordinates. `control` may also be "brightness"."""
    table = read_table(path, [*_FILE_KEYS, *_PERSON_KEYS, *nominal], decimal, header=True)
    rows = _row_of_each_face(model, table, path)
    notices = list(table.notices)
    without_row = [model.faces.entries[index].photo for index in np.flatnonzero(rows < 0)]
    for what, absent in (
        # The notice is on the lesson's page too, so it has no full path.
        ("Photos without a row", [_endings(photo)[-2:][0] for photo in without_row]),
        ("Lines that match no photo", np.delete(table.lines, rows[rows >= 0]).tolist()),
    ):
        if absent:
            some = ", ".join(map(str, absent[:5])) + ", ..." * (len(absent) > 5)
            notices.append(f"{what}: {len(absent)} ({some}).")
    columns = [
        column._replace(values=np.append(column.values, np.nan)[rows])
        for column in table.columns
        if column.name.casefold() not in _FILE_KEYS + _PERSON_KEYS
    ]
    if not 0 < len(columns) <= MAX_ATTRIBUTES:
        raise SourceError(f"{path} must have from 1 to {MAX_ATTRIBUTES} columns of attributes.")
    brightness = Column("brightness", model.faces.pixels.mean(axis=(1, 2)))
    everything = table._replace(columns=[*columns, brightness])
    for name in nominal:
        everything.column(name)
    held = None if control is None else everything.column(control)
    people, tests, usable = model.faces.labels, [], []
    for column in (column for column in columns if column is not held):
        own = column.present & (True if held is None else held.present)
        values = column.values[own]
        distinct = len(np.unique(values))
        if own.sum() < 4 or distinct < 2 or (column.levels and distinct > MOST_LEVELS):
            notices.append(f"{column.name!r} is not tested: it has {distinct} different values.")
            continue
        usable.append(column)
        fixed = None if held is None else association.design(held.values[own], bool(held.levels))
        found = by_person.score_tests(scores[own], values, bool(column.levels), people[own], fixed)
        tests += [{"attribute": column.name, "component": n, **t} for n, t in enumerate(found, 1)]
    association.add_holm(tests)
    return {
        "file": str(path),
        "control": held and held.name,
        "missing": table.missing(),
        "tests": tests,
        "strongest": [_strongest(column, tests, scores, people) for column in usable],
        "between": _between([c for c in usable if c.levels], model, notices),
        "notices": notices,
    }


def _row_of_each_face(model: Model, table: DataTable, path: Path) -> Array:
    """-1 for none. A file matches the photo whose path ends in most of the same parts."""
    keys = [
        c for key in _FILE_KEYS + _PERSON_KEYS for c in table.columns if c.name.casefold() == key
    ]
    if not keys:
        raise SourceError(f"{path} needs a column named file or person.")
    by_file = keys[0].name.casefold() in _FILE_KEYS
    faces = defaultdict(list)
    for index, entry in enumerate(model.faces.entries):
        for ending in _endings(entry.photo) if by_file else [entry.person]:
            faces[ending].append(index)
    rows = np.full(len(model.faces), -1)
    for row, line in enumerate(table.lines):
        cell = keys[0].text(row)
        # A file name alone is enough only if the row gives no more: s9/1.png is not s5/1.png.
        endings = _endings(cell) if by_file else [as_name(cell)]
        matched = next((faces[e] for e in endings[: max(1, len(endings) - 1)] if e in faces), [])
        matched = matched or [i for i in faces.get(endings[-1], []) if len(faces[endings[-1]]) == 1]
        if by_file and len({model.faces.entries[index].photo for index in matched}) > 1:
            raise SourceError(f"{path}, line {line}: {cell!r} fits several photos. Add its folder.")
        if (rows[matched] >= 0).any():
            raise SourceError(f"{path}, line {line}: {cell!r} has a row already.")
        rows[matched] = row
    if (rows < 0).all():
        example = model.faces.entries[0]
        raise SourceError(
            f"No row of {path} fits the model, which has {example.photo} of {example.person}."
        )
    return rows


def _endings(file: str) -> list[str]:
    """a/b/c, b/c, c"""
    parts = os.path.normpath(as_name(file)).replace("\\", "/").split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _strongest(
    column: Column, tests: list[dict[str, Any]], scores: Array, people: Array
) -> dict[str, Any]:
    """An attribute's closest component, with the points behind it and the cautions on them."""
    own = [test for test in tests if test["attribute"] == column.name]
    best = max(own, key=lambda test: (test["flagged"], abs(test["effect"])))
    x, who = column.values[column.present], people[column.present]
    y = scores[column.present, best["component"] - 1]
    if personal := by_person.is_personal(x, who):
        x, y = np.array([(x[who == p][0], y[who == p].mean()) for p in np.unique(who)]).T
    found = best | {
        "levels": column.levels,
        "personal": personal,
        "points": np.column_stack([x, y]),
    }
    if column.levels or len(x) < 3 or not np.ptp(y):
        return found
    details = association.numeric(x, y)
    if not personal:  # p values that count photos would mislead
        for name in ("pearson", "spearman", "kendall"):
            details[name] = {k: v for k, v in details[name].items() if k in ("r", "rho", "tau")}
    return found | details


def _between(columns: list[Column], model: Model, notices: list[str]) -> list[dict[str, Any]]:
    """Nominal attributes against being misnamed when held out, and against each other."""
    if not columns:
        return []
    misnamed = Column("misnamed", np.full(len(model.faces), np.nan), ("no", "yes"))
    near_copies = near_copy_numbers(model.faces.pixels, model.faces.labels)
    faces, right, _ = held_out_hits(model.matcher, near_copies, model.settings.false_match_rate)
    misnamed.values[faces] = ~right
    found = []
    pairs = [*((c, misnamed) for c in columns), *combinations(columns, 2)]
    if len(pairs) > _MOST_NOMINAL_PAIRS:
        notices.append(
            f"Only {_MOST_NOMINAL_PAIRS} of {len(pairs)} pairs of categories are tested."
        )
    for a, b in pairs[:_MOST_NOMINAL_PAIRS]:
        rows = a.present & b.present
        levels = [[c.levels[int(v)] for v in np.unique(c.values[rows])] for c in (a, b) if c.levels]
        if min(map(len, levels)) > 1:
            test = by_person.nominal_test(a.values[rows], b.values[rows], model.faces.labels[rows])
            found.append({"x": a.name, "y": b.name, "kind": "nominal", "levels": levels, **test})
        else:
            notices.append(
                f"{a.name!r} is not tested against {b.name!r}: one of them never varies."
            )
    association.add_holm(found)
    return found
