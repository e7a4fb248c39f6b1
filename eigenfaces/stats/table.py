"""Read a CSV into numeric and nominal columns, and say what was set aside."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from eigenfaces.arrays import Array
from eigenfaces.core.errors import OptionError, SourceError
from eigenfaces.core.names import as_name, folded
from eigenfaces.inputs.delimited import MAX_CELLS, Row, read_with_delimiter
from eigenfaces.inputs.numbers import Decimal, is_missing, is_number, parse

MAX_COLUMNS = 500
_LARGEST = 1e70  # so that fourth powers neither overflow nor vanish
_TOTAL = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|mean|average)\s*:?", re.I)


class Column(NamedTuple):
    name: str
    values: Array  # floats with nan for missing; for a nominal column, indices into `levels`
    levels: tuple[str, ...] | None = None

    @property
    def present(self) -> Array:
        result: Array = ~np.isnan(self.values)
        return result

    def take(self, rows: Array) -> "Column":
        return self._replace(values=self.values[rows])

    def text(self, row: int) -> str:
        value = self.values[row]
        return "" if np.isnan(value) else self.levels[int(value)] if self.levels else f"{value:g}"


class DataTable(NamedTuple):
    columns: list[Column]
    lines: Array  # of each row in the file
    notices: list[str]

    def column(self, name: str) -> Column:
        """By its name, or else by its name in any case."""
        for fold in (str, str.casefold):
            if found := [c for c in self.columns if fold(c.name) == fold(name)]:
                return found[0]
        names = ", ".join(column.name for column in self.columns)
        raise OptionError(f"there is no column {name!r}; the columns are {names}")

    def missing(self) -> dict[str, list[int]]:
        """The lines on which each column lacks a value."""
        return {
            c.name: self.lines[~c.present].tolist() for c in self.columns if not c.present.all()
        }


def read_table(
    path: Path, nominal: Collection[str] = (), decimal: Decimal | None = None
) -> DataTable:
    """The columns in `nominal` are names even if they look like numbers."""
    rows, delimiter = read_with_delimiter(path)
    names, body, notices = _layout(rows, path)
    if len(names) > MAX_COLUMNS or len(names) * len(body) > MAX_CELLS:
        raise SourceError(
            f"{path} is over the limit of {MAX_COLUMNS} columns or {MAX_CELLS:,} cells."
        )
    forced = {name.casefold() for name in nominal}
    cells = {name: [row.cell(index) for row in body] for name, index in names.items()}
    numeric = [name for name in cells if name.casefold() not in forced and _is_numeric(cells[name])]
    lines = np.array([row.line for row in body])
    decimal = decimal or _decimal_mark([cells[name] for name in numeric], delimiter, lines, path)
    columns = []
    for name, own in cells.items():
        if name in numeric:
            values = [np.nan if is_missing(cell) else parse(cell, decimal) for cell in own]
            for line, cell, value in zip(lines, own, values, strict=True):
                if value is None or abs(value) > _LARGEST:
                    raise SourceError(
                        f"{path}, line {line}: {cell!r} in the column {name!r} is not a usable "
                        f"number with a decimal {decimal}. Correct it, or pass --nominal {name!r}."
                    )
            numbers = np.array(values)
            if 0 < np.nanmax(abs(numbers)) < 1 / _LARGEST:
                raise SourceError(f"{path}: all numbers in {name!r} are too small. Rescale them.")
            columns.append(Column(name, np.where(abs(numbers) < 1 / _LARGEST, 0, numbers)))
        else:
            columns.append(_nominal_column(name, own, exact=name.casefold() in forced))
    return DataTable(columns, lines, notices)


def _nominal_column(name: str, cells: Sequence[str], exact: bool) -> Column:
    """Red, red and "red." are one level, and NA is missing, unless the cells are `exact` names."""

    def key(cell: str) -> str:
        return as_name(cell) if exact else folded(cell).rstrip(".")

    given = [
        cell for cell, _ in Counter(cells).most_common() if cell and (exact or not is_missing(cell))
    ]
    spelling = {key(cell): cell for cell in reversed(given)}  # the most common one
    number = {cell: float(n) for n, cell in enumerate(sorted(spelling.values()))}
    index = {cell: number[spelling[key(cell)]] for cell in given}
    return Column(name, np.array([index.get(cell, np.nan) for cell in cells]), tuple(number))


def _layout(rows: list[Row], path: Path) -> tuple[dict[str, int], list[Row], list[str]]:
    """Each name with its column, the data rows, and notices on the rows around them."""
    filled = [sum(map(bool, row.cells)) for row in rows]
    if len(rows) < 2:
        raise SourceError(f"{path} has no table: it needs a header and at least two rows.")
    usual = max(
        Counter(filled).items(), key=lambda item: (item[0] > 1 and item[1] > 1, item[1], item[0])
    )[0]
    start = next(i for i, count in enumerate(filled) if count >= max(min(usual, 2), usual - 1))
    aside, body = [row for row in rows[:start] if not row.cells[0].startswith("sep=")], rows[start:]

    def has_numbers(row: Row) -> bool:
        return any(map(is_number, row.cells))

    # A first row is data only if it has a number wherever the second row has one.
    second = body[1].cells if len(body) > 1 else []
    like_data = has_numbers(body[0]) and all(
        is_number(body[0].cell(i)) for i, cell in enumerate(second) if is_number(cell)
    )
    header = Row(0, []) if like_data else body.pop(0)
    aside += [row for row in body if row.cells == header.cells]
    body = [row for row in body if row.cells != header.cells]
    while body and usual > 1:
        first, *others = (cell for cell in body[-1].cells if cell)
        note = not others and not is_number(first) and " " in first
        if not (note or _TOTAL.fullmatch(first)):
            break
        aside.append(body.pop())
    if len(body) < 2:
        raise SourceError(f"{path} has no table: it needs a header and at least two rows.")
    width = len(header.cells or body[0].cells)
    if long := next((row for row in body if any(row.cells[width:])), None):
        raise SourceError(
            f"{path}, line {long.line}: more cells than columns. "
            "With decimal commas, separate the columns by semicolons."
        )

    names: dict[str, int] = {}
    for index in range(width):
        if header.cell(index) or any(row.cell(index) for row in body):
            name = header.cell(index) or (f"column {index + 1}" if like_data or index else "")
            if name in names:
                raise SourceError(f"{path} has two columns named {name!r}. Rename one.")
            names[name] = index
    notices = [f"Line {row.line} is not data: {' '.join(row.cells).strip()[:60]}" for row in aside]
    if like_data:
        notices.append("The first row has numbers, so it is taken as data and not as a header.")
    return names, body, notices


def _is_numeric(cells: list[str]) -> bool:
    """Mostly numbers is enough: the others are then reported, and do not make it nominal."""
    given = [cell for cell in cells if not is_missing(cell)][:1000]
    return 2 * sum(map(is_number, given)) > len(given)


def _decimal_mark(columns: list[list[str]], delimiter: str, lines: Array, path: Path) -> Decimal:
    """From the first cell that can be read only one way. 1,234 and 1.234 can be read both ways."""
    doubt = None
    for cells in columns:
        for line, cell in zip(lines, cells, strict=True):
            if "," in cell or "." in cell:
                point, comma = parse(cell, "point"), parse(cell, "comma")
                if (point is None) != (comma is None):
                    return "comma" if point is None else "point"
                if point != comma and ("," in cell or delimiter == ";"):
                    doubt = (
                        doubt or f"{path}, line {line}: {cell!r} could be {point:g} or {comma:g}."
                    )
    if doubt:
        raise SourceError(f"{doubt} Pass --decimal point or --decimal comma.")
    return "point"
