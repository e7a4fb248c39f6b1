"""Read a list file, whose lines give a photo and who it shows."""

import os
from pathlib import Path

from eigenfaces.core.errors import SourceError
from eigenfaces.inputs.delimited import Row, find_column, read_rows
from eigenfaces.inputs.folders import PHOTO_ENDING, is_photo

_FILE_TITLES = ("file", "path", "photo", "image", "filename", "filepath", "imagepath")
_PERSON_TITLES = ("person", "label", "name", "subject", "class", "id")


def read_list(path: Path) -> list[tuple[str, str, str]]:
    """The person and the photo of each line, and how a message refers to that line."""
    rows = [row for row in read_rows(path) if not _is_comment(row)]
    file_column, person_column, start = _list_layout(rows, path)
    photos = []
    for row in rows[start:]:
        file, person = row.cell(file_column), row.cell(person_column)
        if not file or not person:
            raise SourceError(f"{path}, line {row.line}: expected a photo and a name (path;label).")
        if not start and any(row.cells[max(file_column, person_column) + 1 :]):
            raise SourceError(
                f"{path}, line {row.line}: more than a path and a label. "
                "Put a name with a comma in quotes, or add a header row."
            )
        photos.append((person, listed_path(file, path.parent), f"{path}, line {row.line}"))
    return photos


def listed_path(cell: str, folder: Path) -> str:
    """A path from a list in `folder`, or else from the working folder, as OpenCV's lists have it.

    Lists written on Windows have backslashes.
    """
    forms = cell, cell.replace("\\", "/")
    places = (os.path.join(start, form) for start in (folder, "") for form in forms)
    return os.path.normpath(next(filter(os.path.exists, places), "") or folder / forms[1])


def _is_comment(row: Row) -> bool:
    return row.cells[0].startswith("#") and not any(map(PHOTO_ENDING.search, row.cells))


def _list_layout(rows: list[Row], path: Path) -> tuple[int, int, int]:
    """The columns of the photo and the name, and the first row below any title and header."""
    for index, row in enumerate(rows[:20]):
        file, person = find_column(row, _FILE_TITLES), find_column(row, _PERSON_TITLES)
        if file is not None and person is not None:
            return file, person, index + 1
        filled = [column for column, cell in enumerate(row.cells) if cell]
        for column in filled[:2]:
            cell = row.cells[column]
            if PHOTO_ENDING.search(cell) or is_photo(listed_path(cell, path.parent)):
                return column, next((c for c in filled if c != column), column + 1), index
    raise SourceError(f"{path} is neither a photo nor a list with lines of path;label.")
