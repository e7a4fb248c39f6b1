"""The rows of `identify` as text, JSON and CSV."""

import re
import sys
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path

import click

from eigenfaces.cli import output
from eigenfaces.core.errors import SourceError
from eigenfaces.core.geometry import Box
from eigenfaces.core.results import Match
from eigenfaces.inputs.delimited import read_rows
from eigenfaces.inputs.folders import start_of
from eigenfaces.report.outputs import Output

# New columns go at the end, so that the released ones keep their places.
_COLUMNS = [field.name for field in fields(Match)]
_COLUMNS.insert(_COLUMNS.index("error") + 1, "confirmed")
_JSON_ROWS = re.compile(rb'\[\n(\]\n\Z|  \{"file": .*, "status": .*, "candidates": )')
_TEXT_ROW = re.compile(rb".*: (no-face|error: .*|.*(false match rate .*|is in the model)\))\n")


def format_for(target: Path | None, form: str) -> str:
    """The ending of an output file gives its format, if it names one."""
    ending = target.suffix.lower()[1:] if target else ""
    if ending in ("xlsx", "xls", "ods", "numbers"):
        raise click.UsageError(
            f"{target} names a workbook. End it in .csv, which spreadsheets open."
        )
    if ending not in ("csv", "json"):
        return form
    if form not in ("text", ending):
        raise click.UsageError(f"{target} cannot hold --format {form}.")
    return ending


def matches_output(path: Path, force: bool) -> Output:
    return Output(path, _has_only_our_rows, force)


def _has_only_our_rows(path: Path) -> bool:
    """A CSV in which the user has confirmed a face, or added a column, is their work."""
    start = start_of(path, 100_000)
    if _JSON_ROWS.match(start) or _TEXT_ROW.match(start):
        return True
    try:
        header, *body = read_rows(path)
    except (SourceError, ValueError):
        return False
    confirmed = _COLUMNS.index("confirmed")
    return (
        len(header.cells) > confirmed
        and header.cells == _COLUMNS[: len(header.cells)]
        and not any(row.cell(confirmed) or any(row.cells[len(header.cells) :]) for row in body)
    )


def show_matches(photos: Iterable[list[Match]], form: str) -> None:
    matches = (match for found in photos for match in found)
    if form == "json":
        output.json_rows(
            vars(match) | {"candidates": [candidate._asdict() for candidate in match.candidates]}
            for match in matches
        )
    elif form == "csv":
        output.csv_rows(_COLUMNS, map(_cells, matches))
    else:
        for found in photos:
            for match in found:
                where = f" face {match.face} [{box_text(match.box)}]" if len(found) > 1 else ""
                output.line(f"{match.file}{where}: {_answer(match)}")
                for rank, other in enumerate(match.candidates[1:], 2):
                    output.line(f"  {rank}. {other.person} (distance {other.distance:.2f})")


def box_text(box: Box | None) -> str:
    return " ".join(map(str, box or ()))


def exit_on_errors(errors: int, photos: int) -> None:
    if errors:
        output.notice(f"Could not read {errors} of {output.count(photos, 'photo')}.")
        sys.exit(1 if errors == photos else output.SOME_UNREADABLE)


def _cells(match: Match) -> list[object]:
    candidates = "; ".join(f"{other.person} ({other.distance})" for other in match.candidates)
    cells = vars(match) | {"box": box_text(match.box), "candidates": candidates, "confirmed": ""}
    cells["enrolled"] = str(match.enrolled).lower()
    return [cells[column] for column in _COLUMNS]


def closeness(distance: float, rate: float) -> str:
    chance = "under 0.01%" if rate < 1e-4 else f"{100 * rate:.2g}%" if rate < 0.1 else f"{rate:.0%}"
    return f"distance {distance:.2f}, false match rate {chance}"


def _answer(match: Match) -> str:
    if match.distance is None or match.false_match_rate is None:
        return f"error: {match.error}" if match.error else "no-face"
    if match.enrolled:
        return f"{match.person} (this face is in the model)"
    detail = closeness(match.distance, match.false_match_rate)
    if match.status == "match":
        return f"{match.person} ({detail})"
    return f"unknown (nearest is {match.candidate}, {detail})"
