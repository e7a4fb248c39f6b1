"""Titled tables, for the terminal and the pages alike. They say whatever they leave out."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

MOST_COLUMNS, MOST_ROWS = 60, 300
_LINE = 104  # characters that fit across a sheet of A4
_WRAPPED = 30  # characters past which a printed cell wraps


class Section(NamedTuple):
    title: str
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    note: str = ""


def section(
    title: str, header: Sequence[str], rows: Iterable[Sequence[object]], note: str = ""
) -> Section:
    """With numbers as text. A table that is too large to read is cut, and its note says where."""
    rows, notes = list(rows), [note]
    for what, names, most in (
        ("rows", [row[0] for row in rows], MOST_ROWS),
        ("columns", header[1:], MOST_COLUMNS),
    ):
        if len(names) > most:
            notes.append(
                f"The last {len(names) - most} of the {len(names)} {what} are left out, from "
                f"{names[most]} on; --format json has them."
            )
    cells = [[number(value) for value in row[: MOST_COLUMNS + 1]] for row in rows[:MOST_ROWS]]
    return Section(title, header[: MOST_COLUMNS + 1], cells, " ".join(notes).strip())


def blocks(
    header: Sequence[str], rows: Sequence[Sequence[str]]
) -> Iterator[tuple[list[str], list[list[str]]]]:
    """A wide table as several that each fit on paper. Each repeats the first column."""
    widths = [
        min(_WRAPPED, max(map(len, column))) + 2 for column in zip(header, *rows, strict=True)
    ]
    parts = [[0]]
    for column in range(1, len(header)):
        if len(parts[-1]) > 1 and sum(widths[i] for i in (*parts[-1], column)) > _LINE:
            parts.append([0])
        parts[-1].append(column)
    for part in parts:
        yield [header[i] for i in part], [[row[i] for i in part] for row in rows]


def number(value: object) -> str:
    if not isinstance(value, float | np.floating):
        return "-" if value is None else str(value)
    if np.isinf(value):
        return "infinite" if value > 0 else "-infinite"
    if 10 <= abs(float(value)) < 1e12:
        return f"{value:,.2f}".removesuffix(".00")
    return "-" if np.isnan(value) else f"{value:.4g}"
