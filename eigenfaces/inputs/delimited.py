"""CSV as spreadsheets save it and as they must be given it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple

from eigenfaces.core.errors import SourceError

MAX_BYTES = 100_000_000
MAX_LINES = 1_000_000
MAX_CELLS = 10_000_000
_DELIMITERS = "\t;,|"
_NEEDS_APOSTROPHE = ("=", "+", "-", "@", "\t", "\r", "'")
# How a byte of a file name that is not UTF-8 stands in our output.
_STRAY_BYTE = re.compile(r"\\u(dc[89a-f][0-9a-f])")


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


def guarded(text: str) -> str:
    """A text cell that a spreadsheet will not run as a formula."""
    return f"'{text}" if text.startswith(_NEEDS_APOSTROPHE) else text


def unguarded(cell: str) -> str:
    if cell.startswith("'") and cell[1:].startswith(_NEEDS_APOSTROPHE):
        cell = cell[1:]
    return _STRAY_BYTE.sub(lambda escape: chr(int(escape[1], 16)), cell)


def read_rows(path: Path) -> list[Row]:
    """The rows that are not empty, split at tabs, semicolons or commas, whichever fits best."""
    return read_with_delimiter(path)[0]


def read_with_delimiter(path: Path) -> tuple[list[Row], str]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise SourceError(f"{path} is over the limit of {MAX_BYTES // 10**6} MB for a CSV.")
        text = path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise SourceError(f"{path} does not exist. Check its name and folder.") from None
    except OSError as error:
        raise SourceError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError:
        raise SourceError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from None
    if text.count("\n") > MAX_LINES or sum(map(text.count, _DELIMITERS)) > MAX_CELLS:
        raise SourceError(
            f"{path} is over the limit of {MAX_LINES:,} lines or {MAX_CELLS:,} cells."
        )
    if "\0" in text:
        raise SourceError(f"{path} is not a text file. Save it as 'CSV UTF-8'.")
    sample = text[:50_000]
    try:
        delimiter = max(_DELIMITERS, key=lambda mark: _regularity(sample, mark))
        return _split(text, delimiter), delimiter
    except csv.Error as error:
        raise SourceError(f"{path} is not a CSV file ({error}).") from error


def find_column(header: Row, names: tuple[str, ...]) -> int | None:
    """The column with the first of these titles that the row has, in any case or spacing."""
    titles = [re.sub(r"[\s_#]", "", cell).casefold() for cell in header.cells]
    return next((titles.index(name) for name in names if name in titles), None)


def find_header(
    rows: list[Row], titles: Sequence[str], required: Sequence[str], path: Path
) -> tuple[dict[str, int | None], list[Row]]:
    """The column of each title, and the rows below the header. A title row may come first."""
    for start, header in enumerate(rows[:20], 1):
        columns = {title: find_column(header, (title,)) for title in titles}
        if all(columns[title] is not None for title in required):
            body = [row for row in rows[start:] if row.cells != header.cells]
            if long := next((row for row in body if any(row.cells[len(header.cells) :])), None):
                raise SourceError(
                    f"{path}, line {long.line}: more cells than columns. Quote text with a comma."
                )
            return columns, body
    raise SourceError(f"{path} needs a header row with the columns {', '.join(required)}.")


def write_rows(file: IO[str], header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    csv.writer(file, lineterminator="\n").writerows(
        [guarded(cell) if isinstance(cell, str) else cell for cell in row]
        for row in chain([header], rows)
    )


def _split(text: str, delimiter: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = (Row(reader.line_num, [unguarded(cell.strip()) for cell in row]) for row in reader)
    return [row for row in rows if any(row.cells)]


def _regularity(text: str, delimiter: str) -> int:
    """How many rows share one width of two cells or more."""
    rows = _split(text, delimiter) if delimiter in text else []
    return max(Counter(len(row.cells) for row in rows if len(row.cells) > 1).values(), default=0)
