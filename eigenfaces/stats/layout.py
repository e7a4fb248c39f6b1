"""Which rows of a CSV are its header, its data, and the titles and totals around them."""

import re
from collections import Counter
from itertools import pairwise
from pathlib import Path

from eigenfaces.core.errors import SourceError
from eigenfaces.inputs.delimited import Row
from eigenfaces.inputs.numbers import is_number, parse

_TOTAL = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|mean|average)\s*:?", re.I)
_YEAR = re.compile(r"(1[89]|20)\d\d")
_SAMPLE = 200  # rows that the first one is compared with


def layout(
    rows: list[Row], path: Path, has_header: bool | None
) -> tuple[dict[str, int], list[Row], list[str]]:
    """Each name with its column, the data rows, and notices on the rows around them."""
    too_little = SourceError(f"{path} has no table: it needs a header and at least two rows.")
    if len(rows) < 2:
        raise too_little
    filled = [sum(map(bool, row.cells)) for row in rows]
    usual = max(
        Counter(filled).items(), key=lambda item: (item[0] > 1 and item[1] > 1, item[1], item[0])
    )[0]
    start = next(i for i, count in enumerate(filled) if count >= max(min(usual, 2), usual - 1))
    aside, body = [row for row in rows[:start] if not row.cells[0].startswith("sep=")], rows[start:]

    notices = []
    if has_header is None:
        has_header = _is_header(body[0], body[1 : 1 + _SAMPLE], path)
        if not has_header:
            notices.append("The first row is taken as data. If it is a header, pass --header.")
    header = body.pop(0) if has_header else Row(0, [])
    aside += [row for row in body if row.cells == header.cells]
    body = [row for row in body if row.cells != header.cells]
    while body and usual > 1 and _is_footer(body):
        aside.append(body.pop())
    if len(body) < 2:
        raise too_little
    width = len(header.cells or body[0].cells)
    if long := next((row for row in body if any(row.cells[width:])), None):
        raise SourceError(
            f"{path}, line {long.line}: more cells than columns. "
            "With decimal commas, separate the columns by semicolons."
        )

    names: dict[str, int] = {}
    for index in range(width):
        if header.cell(index) or any(row.cell(index) for row in body):
            name = header.cell(index) or (f"column {index + 1}" if index or not has_header else "")
            if name in names:
                raise SourceError(f"{path} has two columns named {name!r}. Rename one.")
            names[name] = index
    set_aside = [f"Line {r.line} is not data: {' '.join(r.cells).strip()[:60]}" for r in aside]
    return names, body, set_aside + notices


def _is_footer(body: list[Row]) -> bool:
    """Whether the last row is a note or a total. A label that repeats is data."""
    (column, label), *others = ((i, cell) for i, cell in enumerate(body[-1].cells) if cell)
    note = not others and not is_number(label) and " " in label
    return bool(note or _TOTAL.fullmatch(label)) and not any(
        row.cell(column).casefold() == label.casefold() for row in body[:-1]
    )


def _is_header(first: Row, rest: list[Row], path: Path) -> bool:
    """A row with a number above every number can still be a header: of years, say."""
    rest = [row for row in rest if any(map(is_number, row.cells))]
    columns = [i for i, cell in enumerate(rest[0].cells if rest else ()) if is_number(cell)]
    if not columns or not all(is_number(first.cell(i)) for i in columns):
        return True

    def numbers(row: Row) -> list[float]:
        return [parse(row.cell(i), "point") or parse(row.cell(i), "comma") or 0 for i in columns]

    def are_years(row: Row) -> bool:
        return all(_YEAR.fullmatch(row.cell(i)) for i in columns)

    def steps(row: Row) -> set[float]:
        """From each number to the next, if all are whole."""
        whole = all(row.cell(i).isdigit() for i in columns)
        return {b - a for a, b in pairwise(numbers(row))} if whole else set()

    def are_evenly_spaced(row: Row) -> bool:
        return len(steps(row)) == 1 and 0 not in steps(row)

    def lies_outside(ranges: float) -> bool:
        """Whether each first number is over so many ranges away from the rest of its column."""
        below = zip(numbers(first), zip(*map(numbers, rest), strict=True), strict=True)
        return len(rest) > 2 and all(
            max(top - max(own), min(own) - top) > ranges * (max(own) - min(own))
            for top, own in below
        )

    stands_out = lies_outside(3)
    years = are_years(first) and not any(map(are_years, rest))
    if years and (len(columns) > 1 or stands_out):
        return True
    series = are_evenly_spaced(first) and not any(map(are_evenly_spaced, rest))
    doses = min(steps(first), default=0) > 0 and (lies_outside(0) or not any(map(steps, rest)))
    if years or stands_out or (len(columns) > 2 and (series or doses)):
        raise SourceError(
            f"{path}, line {first.line} could be a header or data. Pass --header or --no-header."
        )
    return False
