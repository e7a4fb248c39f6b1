"""Results to stdout; notices and progress to stderr."""

import json
import math
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout
from typing import Any

import click
import numpy as np

from eigenfaces.core.results import Notes
from eigenfaces.inputs.delimited import write_rows
from eigenfaces.parallel.batches import Progress
from eigenfaces.report.outputs import Output

SOME_UNREADABLE = 3
DIFFERENT_PEOPLE = 4
_MOST_NOTES = 20
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def line(text: str = "") -> None:
    sys.stdout.write(_printable(text) + "\n")


def notice(text: str) -> None:
    click.echo(_printable(text), err=True)


def notes(found: Notes) -> None:
    skipped = [f"Skipped {file}: {reason}" for file, reason, _ in found.skipped]
    for texts in (skipped, found.notices):
        for text in texts[:_MOST_NOTES]:
            notice(text)
        if len(texts) > _MOST_NOTES:
            notice(f"... and {len(texts) - _MOST_NOTES} more; --format json lists them all.")


def notes_fields(found: Notes) -> dict[str, Any]:
    return {"skipped": [skip._asdict() for skip in found.skipped], "notices": found.notices}


def exit_if_unreadable(found: Notes) -> None:
    if any(skip.unreadable for skip in found.skipped):
        sys.exit(SOME_UNREADABLE)


def document(value: Mapping[str, object]) -> None:
    """One JSON object, with a line for each of its fields."""
    lines = (
        f"  {json.dumps(k)}: {json.dumps(_plain(v), ensure_ascii=False)}" for k, v in value.items()
    )
    sys.stdout.write("{\n" + ",\n".join(lines) + "\n}\n")


def _plain(value: object) -> object:
    """Arrays as nested lists, and null for what is not a number."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist() if np.isfinite(value).all() else _plain(value.tolist())
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def rows(
    form: str, header: Sequence[str], values: Sequence[Sequence[object]], specs: Sequence[str]
) -> None:
    """Rows of numbers in any format. `specs` are the format specifications for text."""
    if form == "json":
        json_rows(dict(zip(header, map(_plain, row), strict=True)) for row in values)
    elif form == "csv":
        csv_rows(header, values)
    else:
        titles = [title.replace("_", " ") for title in header]
        table(titles, (list(map(format, row, specs)) for row in values))


def json_rows(rows: Iterable[Mapping[str, object]]) -> None:
    """One array, written as the rows arrive."""
    separator = "\n  "
    sys.stdout.write("[")
    for row in rows:
        sys.stdout.write(separator + json.dumps(row, ensure_ascii=False))
        separator = ",\n  "
    sys.stdout.write("\n]\n")


def csv_rows(header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    write_rows(sys.stdout, header, rows)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns: the first to the left, the others to the right."""
    cells = [list(header), *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for first, *others in cells:
        line("  ".join([first.ljust(widths[0]), *map(str.rjust, others, widths[1:])]).rstrip())


@contextmanager
def printing_to(target: Output | None, encoding: str = "utf-8") -> Iterator[None]:
    """Send what this block prints to a file, if one is given."""
    if target is None:
        yield
        return
    with target.text(encoding) as file, redirect_stdout(file):
        yield
    notice(f"Saved {target.path}")


def count(number: int, one: str, many: str | None = None) -> str:
    return f"{number} {one if number == 1 else many or one + 's'}"


@contextmanager
def progress(label: str, wanted: bool = True) -> Iterator[Progress | None]:
    """A bar, on a terminal only."""
    with ExitStack() as stack:
        bars: list[Any] = []

        def advance(done: int, total: int) -> None:
            if bars and bars[0].finished:  # the next phase of the work
                stack.close()
                bars.clear()
            if not bars:
                bar = click.progressbar(length=total, label=label, file=sys.stderr, show_pos=True)
                bars.append(stack.enter_context(bar))
            bars[0].update(done - bars[0].pos)

        yield advance if wanted and sys.stderr.isatty() else None


def _printable(text: str) -> str:
    """A name must not be able to break a line or steer the terminal."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)
