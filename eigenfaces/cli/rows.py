"""The rows of `identify` as text, JSON and CSV."""

import sys
from collections.abc import Iterable
from dataclasses import fields

from eigenfaces.cli import output
from eigenfaces.core.geometry import Box
from eigenfaces.core.results import Match

# New columns go at the end, so that the released ones keep their places.
_COLUMNS = [field.name for field in fields(Match)]
_COLUMNS.insert(_COLUMNS.index("error") + 1, "confirmed")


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
