"""Read the faces that a user confirmed in the CSV of `identify`."""

import filecmp
import os
import re
from collections.abc import Collection
from pathlib import Path

from eigenfaces.core.errors import SourceError
from eigenfaces.core.faces import row_digest
from eigenfaces.core.geometry import Box
from eigenfaces.core.names import as_name, twin_of
from eigenfaces.inputs.delimited import find_header, read_rows
from eigenfaces.inputs.lists import listed_path
from eigenfaces.inputs.numbers import is_missing
from eigenfaces.inputs.photos import Picture, try_read
from eigenfaces.inputs.sources import Labeled

_YES = {"yes", "y", "x", "ok", "true", "1", "1.0", "\u2713", "\u2714"}
_NO = {"no", "n", "false", "0", "0.0", "unknown", "none"}
_COLUMNS = ("file", "face", "box", "person", "candidate", "confirmed", "digest")
_MOST_LISTED = 20  # new names in a message, and lines for each


def confirmed_photos(path: Path, people: Collection[str], new: bool) -> list[Labeled]:
    """`confirmed` holds a name, or "yes" for the row's person or else its candidate.

    Names that are not among the `people` are refused, unless they may be `new`.
    """
    columns, rows = find_header(read_rows(path), _COLUMNS, ("file", "confirmed"), path)
    photos: list[Labeled] = []
    unknown: dict[str, list[int]] = {}
    for row in rows:
        origin = f"{path}, line {row.line}"
        cells = {title: row.cell(column) for title, column in columns.items()}
        if (name := _name(cells, people, origin)) is None:
            continue
        if not cells["file"]:
            raise SourceError(f"{origin}: '{name}' is confirmed, but the row has no file.")
        if name not in people:
            if name not in unknown:
                _check_distinct(name, [*people, *unknown], origin)
            unknown.setdefault(name, []).append(row.line)
        digest = None if is_missing(cells["digest"]) else cells["digest"].lower()
        file = _which_file(cells["file"], path.parent, digest, origin)
        photos.append(Labeled(name, file, origin, _which_face(cells, origin), digest))
    if unknown and not new:
        raise SourceError(
            f"{path} has names that the model lacks: {_listed(unknown)}. Nothing was enrolled. "
            "Correct them or, if they are all new people, pass --new."
        )
    if not photos:
        raise SourceError(f"Nothing is confirmed in {path}. Put yes or a name in that column.")
    return photos


def _name(cells: dict[str, str], people: Collection[str], origin: str) -> str | None:
    answer = as_name(cells["confirmed"])
    if answer in people or (answer and answer == as_name(cells["person"])):
        return answer
    if answer.casefold() in _NO or is_missing(answer):
        return None
    if answer.casefold() not in _YES:
        return answer
    if not (guess := cells["person"] or cells["candidate"]):
        raise SourceError(f"{origin}: confirmed, but the row has no name. Type the name.")
    return as_name(guess)


def _check_distinct(name: str, people: list[str], origin: str) -> None:
    """A new name must be more than a typist's or a spreadsheet's version of another."""
    if meant := twin_of(name, people) or next((p for p in people if _is_rounded(p, name)), None):
        raise SourceError(
            f"{origin}: '{name}' is new, but there is already '{meant}'. Spell it the same "
            "(a spreadsheet needs the column formatted as text), or choose a distinct name."
        )


def _is_rounded(person: str, cell: str) -> bool:
    """Whether a spreadsheet could have made this cell by taking that name for a number."""
    if not (person.isdecimal() and re.fullmatch(r"\d+([.,]\d+)?(E\+\d+)?", cell)):
        return False
    tolerance = 5e-3 if "E" in cell else 0 if len(person) <= 15 else 1e-14
    return abs(float(cell.replace(",", ".")) - float(person)) <= tolerance * float(person)


def _which_file(cell: str, folder: Path, digest: str | None, origin: str) -> str:
    """A path counts from the working folder or from the CSV's. Between two, the digest tells."""
    here, there = listed_path(cell, Path()), listed_path(cell, folder)
    if not os.path.isfile(here):
        return there
    if not os.path.isfile(there) or here == there or filecmp.cmp(here, there, shallow=False):
        return here
    if digest is None:
        raise SourceError(
            f"{origin}: {cell} could be {os.path.abspath(here)} or {os.path.abspath(there)}. "
            "Put the CSV in the folder where identify ran, and run this there."
        )
    picture = try_read(here)
    return here if isinstance(picture, Picture) and row_digest(picture.digest) == digest else there


def _which_face(cells: dict[str, str], origin: str) -> Box | int | None:
    if len(numbers := re.findall(r"\d{1,9}", cells["box"])) == 4:
        x, y, width, height = map(int, numbers)
        return x, y, width, height
    if number := re.fullmatch(r"([1-9]\d{0,5})([.,]0+)?", cells["face"]):
        return int(number[1])
    if cells["box"] or cells["face"]:
        raise SourceError(f"{origin}: cannot tell which face '{cells['face']}' is.")
    return None


def _listed(lines: dict[str, list[int]]) -> str:
    def some(items: list[str]) -> str:
        more = len(items) - _MOST_LISTED
        return ", ".join(items[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")

    return some(
        [
            f"{name!r} (line{'s' * (len(own) > 1)} {some(list(map(str, own)))})"
            for name, own in lines.items()
        ]
    )
