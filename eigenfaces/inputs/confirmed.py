"""Read the faces that a user confirmed in the CSV of `identify`."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from eigenfaces.core.errors import SourceError
from eigenfaces.core.geometry import Box
from eigenfaces.inputs.delimited import canonical, find_header, read_rows
from eigenfaces.inputs.sources import Labeled, listed_path

_YES = {"yes", "y", "x", "ok", "true", "1", "1.0", "\u2713", "\u2714", "wahr", "vrai", "ja", "oui"}
_NO = {"no", "n", "-", "?", "false", "0", "0.0", "unknown", "falsch", "faux", "nein", "non"}
_NO |= {"na", "n/a", "#n/a", "null", "none", "nan", "\u2013", "\u2014"}
_COLUMNS = ("file", "face", "box", "person", "candidate", "confirmed")


def confirmed_photos(path: Path, people: Collection[str]) -> list[Labeled]:
    """`confirmed` holds a name, or "yes" for the row's person or else its candidate."""
    columns, rows = find_header(read_rows(path), _COLUMNS, ("file", "confirmed"), path)
    known = {canonical(person): person for person in people} | {p: p for p in people}
    photos = []
    for row in rows:
        origin = f"{path}, line {row.line}"
        cells = {title: row.cell(column) for title, column in columns.items()}
        if (name := _name(cells, known, origin)) is None:
            continue
        file = cells["file"]
        if not file:
            raise SourceError(f"{origin}: '{name}' is confirmed, but the row has no file.")
        file = file if os.path.exists(file) else listed_path(file, path.parent)
        photos.append(Labeled(name, file, origin, _which_face(cells, origin)))
    if not photos:
        raise SourceError(f"Nothing is confirmed in {path}. Put yes or a name in that column.")
    return photos


def _name(cells: dict[str, str], known: dict[str, str], origin: str) -> str | None:
    name = cells["confirmed"]
    if name not in known and name != cells["person"]:
        if name.casefold() in _NO:
            return None
        if name.casefold() in _YES:
            name = cells["person"] or cells["candidate"]
            if not name:
                raise SourceError(f"{origin}: confirmed, but the row has no name. Type the name.")
    if not name or canonical(name) in known:
        return known.get(name) or known.get(canonical(name))
    if meant := next((person for person in known if _retyped(person, name)), None):
        raise SourceError(
            f"{origin}: '{name}' is not in the model, but '{meant}' is. Spell it the same "
            "(a spreadsheet needs the column formatted as text), or choose a distinct name."
        )
    return name


def _retyped(person: str, cell: str) -> bool:
    """Whether a typist or a spreadsheet could have made this cell out of that name."""
    if person.isdecimal() and re.fullmatch(r"\d+([.,]\d+)?(E\+\d+)?", cell):
        tolerance = 5e-3 if "E" in cell else 0 if len(person) <= 15 else 1e-14
        return abs(float(cell.replace(",", ".")) - float(person)) <= tolerance * float(person)
    return person.casefold() == canonical(cell).casefold()


def _which_face(cells: dict[str, str], origin: str) -> Box | int | None:
    if len(numbers := re.findall(r"\d{1,9}", cells["box"])) == 4:
        x, y, width, height = map(int, numbers)
        return x, y, width, height
    if number := re.fullmatch(r"([1-9]\d{0,5})([.,]0+)?", cells["face"]):
        return int(number[1])
    if cells["box"] or cells["face"]:
        raise SourceError(f"{origin}: cannot tell which face '{cells['face']}' is.")
    return None
