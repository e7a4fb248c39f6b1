"""Read a CSV into numeric and nominal columns, and say what was set aside."""

from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from eigenfaces.arrays import Array
from eigenfaces.core.errors import OptionError, SourceError
from eigenfaces.core.names import as_name, folded
from eigenfaces.inputs.delimited import MAX_CELLS, read_with_delimiter
from eigenfaces.inputs.numbers import Decimal, is_missing, is_number, parse
from eigenfaces.stats.layout import layout

MAX_COLUMNS = 500
_LARGEST = 1e70  # so that fourth powers neither overflow nor vanish


class Column(NamedTuple):
    name: str
    values: Array  # floats with nan for missing; for a nominal column, indices into `levels`
    levels: tuple[str, ...] | None = None

    @property
    def present(self) -> Array:
        result: Array = ~np.isnan(self.values)
        return result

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
    path: Path,
    nominal: Collection[str] = (),
    decimal: Decimal | None = None,
    header: bool | None = None,
) -> DataTable:
    """The columns in `nominal` are names even if they look like numbers.

    `header` says whether the first row is one. By default, the rows tell.
    """
    rows, delimiter = read_with_delimiter(path)
    names, body, notices = layout(rows, path, header)
    if len(names) > MAX_COLUMNS or len(names) * len(body) > MAX_CELLS:
        raise SourceError(
            f"{path} is over the limit of {MAX_COLUMNS} columns or {MAX_CELLS:,} cells."
        )
    forced = {name.casefold() for name in nominal}
    cells = {name: [row.cell(index) for row in body] for name, index in names.items()}
    numeric = [name for name in cells if name.casefold() not in forced and _is_numeric(cells[name])]
    lines = np.array([row.line for row in body])
    decimal = decimal or _decimal_mark([cells[name] for name in numeric], delimiter, lines, path)
    columns, na_in_numbers = [], any("NA" in cells[name] for name in numeric)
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
            exact = name.casefold() in forced
            na_is_level = "NA" in own and not exact and (not na_in_numbers or _are_codes(own))
            columns.append(_nominal_column(name, own, exact, na_is_level))
            if na_is_level:
                notices.append(
                    f"NA in {name!r} is a category. For a missing value, leave it empty."
                )
    return DataTable(columns, lines, notices)


def _nominal_column(name: str, cells: Sequence[str], exact: bool, na_is_level: bool) -> Column:
    """Red, red and "red." are one level, and n/a is missing, unless the cells are `exact` names."""

    def key(cell: str) -> str:
        return as_name(cell) if exact else folded(cell).rstrip(".")

    given = [
        cell
        for cell, _ in Counter(cells).most_common()
        if cell and (exact or not is_missing(cell) or (na_is_level and cell == "NA"))
    ]
    spelling = {key(cell): cell for cell in reversed(given)}  # the most common one
    number = {cell: float(n) for n, cell in enumerate(sorted(spelling.values()))}
    index = {cell: number[spelling[key(cell)]] for cell in given}
    return Column(name, np.array([index.get(cell, np.nan) for cell in cells]), tuple(number))


def _are_codes(cells: list[str]) -> bool:
    """As EU and AS are. Among them, NA is one too, even in a table that uses it for missing."""
    return all(len(cell) <= 5 and cell.isupper() for cell in set(cells) if not is_missing(cell))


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
