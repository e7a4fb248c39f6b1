"""The page of `identify --report`: who is in which photo, to read and to pass on."""

from collections.abc import Sequence
from pathlib import Path

from PIL import Image

from eigenfaces.core.errors import PhotoError
from eigenfaces.core.results import Match
from eigenfaces.parallel.batches import Progress, each_in_batches
from eigenfaces.report.outputs import Output
from eigenfaces.report.pages import data_url, write_page
from eigenfaces.report.thumbnails import face_thumbnails


def write_names(
    page: Output, photos: Sequence[list[Match]], progress: Progress | None = None
) -> None:
    """`photos` has the rows of each photo."""
    with_faces = [rows for rows in photos if rows[0].box is not None]
    tiles = list(each_in_batches(_tiles, with_faces, 20, progress))
    tiles.sort(key=lambda tile: (tile[0].false_match_rate, tile[0].distance))
    people: dict[str | None, list[tuple[Match, str]]] = {}
    for match, picture in tiles:
        people.setdefault(match.person, []).append((match, picture))
    write_page(
        page,
        "names.html",
        photos=len(photos),
        unknown=people.pop(None, []),
        people=sorted(people.items(), key=lambda person: str(person[0]).casefold()),
        without=[rows[0] for rows in photos if rows[0].box is None],
        file_name=lambda match: Path(match.file).name,  # a reader needs no path of this machine
    )


def _tiles(photos: Sequence[list[Match]]) -> list[tuple[Match, str]]:
    tiles = []
    for rows in photos:
        try:
            pictures = face_thumbnails(rows[0].file or "", [row.box for row in rows if row.box])
        except PhotoError:  # it was moved since it was identified
            pictures = [Image.new("L", (1, 1), 128)] * len(rows)
        tiles += list(zip(rows, map(data_url, pictures), strict=True))
    return tiles
