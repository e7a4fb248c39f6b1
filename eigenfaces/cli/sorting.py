"""What `identify`, `cluster` and `signatures` share: which photos to read, and sorting them."""

import os
from collections.abc import Iterable
from pathlib import Path

import click

from eigenfaces.cli import output
from eigenfaces.core.errors import PhotoError, SourceError
from eigenfaces.inputs.folders import is_annotated, listing


def photos_in(
    arguments: tuple[str, ...], sort_into: Path | None = None, annotate: Path | None = None
) -> list[str]:
    """The photos that the arguments name, without the copies that an earlier run made of them."""
    found, ours = listing(arguments), set()
    if sort_into and _lies_in(sort_into, arguments):
        from eigenfaces.report.folders import earlier_copies

        ours |= earlier_copies(found.files, sort_into)
    if annotate and _lies_in(annotate, arguments):
        inside = (file for file in found.files if _lies_in(Path(file).parent, [str(annotate)]))
        ours |= set(filter(is_annotated, inside))
    for notice in found.notices:
        output.notice(notice)
    if ours:
        copies = output.count(len(ours), "copy", "copies")
        output.notice(f"Passed over {copies} in the output folder, such as {min(ours)}.")
    if not (photos := [file for file in found.photos if file not in ours]):
        raise SourceError(f"No photos in {', '.join(arguments)}.")
    return list(map(str, photos))


class Sorter:
    """Copies or links photos into the folders below one root, and counts them."""

    def __init__(self, root: Path, link: bool) -> None:
        self.root, self._link, self._made = root, link, 0

    @classmethod
    def asked_for(cls, root: Path | None, link: bool) -> "Sorter | None":
        if link and not root:
            raise click.UsageError("--link needs --sort-into.")
        return cls(root, link) if root else None

    def put(self, photo: str, folders: Iterable[str]) -> None:
        from eigenfaces.report.folders import copy_into

        try:
            self._made += sum(copy_into(self.root / name, photo, self._link) for name in folders)
        except PhotoError as error:
            output.notice(f"Did not sort {photo}: {error}.")

    def report(self) -> None:
        kinds = ("link", "links") if self._link else ("copy", "copies")
        output.notice(f"Made {output.count(self._made, *kinds)} in {self.root}")


def _lies_in(folder: Path, places: Iterable[str]) -> bool:
    real = Path(os.path.realpath(folder))
    return real.is_dir() and any(
        real.is_relative_to(os.path.realpath(place)) for place in filter(os.path.isdir, places)
    )
