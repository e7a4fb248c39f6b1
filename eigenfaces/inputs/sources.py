"""Work out who each training photo shows, from folders, file names or a list."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from eigenfaces.core.errors import OptionError, PhotoError, SourceError
from eigenfaces.core.geometry import Box
from eigenfaces.core.names import as_name, folded
from eigenfaces.core.options import Names, check_choice
from eigenfaces.core.results import Notes, Skipped
from eigenfaces.inputs.folder_names import OTHERS, person_of
from eigenfaces.inputs.folders import (
    ANNOTATION_MARK,
    FIGURE_MARK,
    PHOTO_ENDING,
    Listing,
    PathLike,
    has_mark,
    is_annotated,
    is_photo,
    listing,
    path_of,
    sidecars_of,
)
from eigenfaces.inputs.formats import RAW_ENDING, VIDEO_ENDING
from eigenfaces.inputs.lists import read_list
from eigenfaces.inputs.photos import Photo, embedded_xmp
from eigenfaces.inputs.sheets import grouped_faces

if TYPE_CHECKING:
    from eigenfaces.inputs.tags import Tag

Source = PathLike | Iterable[PathLike] | Mapping[str, Photo | Iterable[Photo]]

_COUNTER = re.compile(r"([\s_.-]+\d+)?\s*\(\d+\)$|[\s_.-]+\d+$")
_CAMERA_NAME = re.compile(
    r"""_?(img|dsc[nf]?|pxl|image|photo|pic|picture|mvimg|dji|gopr|scan|screenshot|signal
           |whatsapp\ image)([\s_.(-]*e?\d.*)?  # a camera's prefix, then a number
      | p[\da-c]\d{6} | \d+(\s*\(\d+\))?  # Panasonic and Olympus; a bare number
      | (19|20)\d\d[-_.]?[01]\d[-_.]?[0-3]\d([\s_.t-].*)?  # a date
      | [\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}  # a UUID, as phones export""",
    re.I | re.X,
)


class Labeled(NamedTuple):
    person: str
    photo: Photo
    origin: str = ""  # the line of a list that named it
    face: Box | int | None = None  # which face, by its box or its number, if that is known
    digest: str | None = None  # that the photo had in the row that named it
    region: Box | None = None  # where a photo manager has this person
    grouped: Mapping[str, list[Box]] | None = None  # by digest, the faces of its folder's sheets


def gather(source: Source, names: Names | None, most: int) -> tuple[list[Labeled], Notes]:
    """Label the photos of folders and list files, or of a mapping from name to photos.

    More than `most` photos are refused before any of them is opened.
    """
    if names is not None:
        check_choice("names", names, Names)
    if isinstance(source, Mapping):
        paths, listed = [], [(str(who), listing(own)) for who, own in source.items()]
        photos = [Labeled(who, photo) for who, own in listed for photo in own.photos]
        notes = Notes(
            notices=Listing([], [p for _, own in listed for p in own.passed_over]).notices
        )
    else:
        given = [source] if isinstance(source, str | os.PathLike) else source
        paths = sorted({os.fspath(path) for path in given})
        photos, notes = _from_tags(paths) if names == "tags" else _from_paths(paths, names)
    if not photos:
        raise SourceError(
            " ".join([f"No photos in {', '.join(paths) or 'the source'}.", *notes.notices])
            + " Give a folder that holds one folder of photos a person."
        )
    photos = [photo._replace(person=as_name(photo.person)) for photo in photos]
    if len(photos) > most:
        raise SourceError(f"{len(photos):,} photos is over the limit of {most:,}. Use fewer.")
    if names == "tags" and paths:
        return photos, notes
    pointed, more = with_pointers(photos)
    return pointed, notes.joined(more)


def with_pointers(photos: Sequence[Labeled]) -> tuple[list[Labeled], Notes]:
    """With what tells which face is meant: a tag of that name, or the sheets of `cluster`."""
    notices: list[str] = []
    pointed, unused, sheets = [], [], cache(grouped_faces)
    for photo in photos:
        if (path := path_of(photo.photo)) is not None:
            found = _tags(path, notices)
            own = [tag.box for tag in found if folded(tag.name) == folded(photo.person)]
            unused += [path] if found and not own else []
            photo = photo._replace(
                region=own[0] if own else None, grouped=sheets(os.path.dirname(path))
            )
        pointed.append(photo)
    if unused:
        notices.append(
            f"Photos whose face tags have other names: {len(unused)}, such as {unused[0]}. "
            "Those tags were not used. To learn from tags, train with --names tags."
        )
    return pointed, Notes(notices=tuple(notices))


def _tags(path: str, notices: list[str]) -> list["Tag"]:
    try:
        if not sidecars_of(path) and not embedded_xmp(path):
            return []
        from eigenfaces.inputs.tags import tags_of  # reading XML costs a short run 10 ms

        return tags_of(path)
    except SourceError as error:
        notices.append(f"{error}, so its tags were not read.")
    except PhotoError:
        pass  # loading the photo reports it
    return []


def _from_tags(paths: list[str]) -> tuple[list[Labeled], Notes]:
    photos: list[Labeled] = []
    notices: list[str] = []
    found = listing(paths)
    files = found.files
    for file in files:
        photos += [Labeled(tag.name, file, region=tag.box) for tag in _tags(file, notices)]
    if not photos:
        raise SourceError(
            f"No photo in {', '.join(paths)} has a named face region"
            + (f" ({notices[0].rstrip('.')})" if notices else "")
            + ". Have your photo manager write its face tags to the files or to sidecars."
        )
    if untagged := len(files) - len({photo.photo for photo in photos}):
        notices.append(f"Passed over the photos without a named face region: {untagged}.")
    return photos, Notes(notices=(*found.notices, *notices))


def _from_paths(paths: list[str], names: Names | None) -> tuple[list[Labeled], Notes]:
    photos: list[Labeled] = []
    flat: list[str] = []
    skipped: list[Skipped] = []
    passed_over: list[str] = []
    notices: list[str] = []
    for path in paths:
        if os.path.isdir(path):
            found = listing(path, hidden=("_",))
            labeled, loose = _from_folder(path, _undrawn(found.files, notices), names, notices)
            passed_over += found.passed_over
            photos += labeled
            if labeled:
                skipped += [Skipped(file, "not in a person's folder") for file in loose]
            else:
                flat += loose
        elif not os.path.exists(path):
            raise SourceError(f"{path} does not exist. Give a folder of photos or a list file.")
        elif RAW_ENDING.search(path) or VIDEO_ENDING.search(path):
            passed_over.append(path)
        elif is_photo(path):
            flat.append(path)
        elif names is not None:
            raise OptionError(f"names does not apply to {path}: a list gives the names itself")
        else:
            photos += [Labeled(*line) for line in read_list(Path(path))]
    named, more = _from_file_names(flat, names, alone=not photos)
    notices += [*Listing([], passed_over).notices, *more]
    return photos + named, Notes(tuple(skipped), tuple(notices))


def _undrawn(files: list[str], notices: list[str]) -> list[str]:
    """Without our own figures and annotated copies. They show faces, but are no photos."""
    drawn = {file for file in files if has_mark(file, (FIGURE_MARK, ANNOTATION_MARK))}
    if copies := sorted(filter(is_annotated, drawn)):
        notices.append(
            f"Passed over the copies that --annotate drew on: {len(copies)}, such as {copies[0]}."
        )
    return [file for file in files if file not in drawn]


def _from_folder(
    root: str, files: list[str], names: Names | None, notices: list[str]
) -> tuple[list[Labeled], list[str]]:
    """The photos that folders name, and those that they do not."""
    if names in ("parent", "file"):
        return [], files
    parts = [file[len(os.path.join(root, "")) :].split(os.sep) for file in files]
    own_name = os.path.basename(os.path.abspath(root))
    if parts and all(len(steps) > 2 and steps[0] == own_name for steps in parts):
        unpacked = os.path.join(root, own_name)  # an archive that had a folder of its own name
        return _from_folder(unpacked, files, names, notices)
    loose = [file for file, steps in zip(files, parts, strict=True) if len(steps) == 1]
    piles = _sorted_piles(root, parts) if names is None else []
    notices += [
        f"Passed over {os.path.join(root, pile)}: it seems to hold one folder a person. "
        "If it is one person, choose --names folder."
        for pile in piles
    ]
    labeled = [
        Labeled(person_of(steps[0]), file)
        for file, steps in zip(files, parts, strict=True)
        if len(steps) > 1 and steps[0] not in piles
    ]
    if labeled and names is None:
        deep = next(steps for steps in parts if len(steps) > 1)
        if all(len(steps) != 2 for steps in parts):
            raise SourceError(
                f"The folders in {root} hold only further folders, so the person could be "
                f"'{deep[0]}' or '{deep[-2]}'. Choose with --names folder or --names parent."
            )
        if len(loose) > len(labeled):
            raise SourceError(
                f"Most photos in {root} lie outside its folders, so the names could come from "
                "either. Move them into folders, or choose with --names folder or --names file."
            )
    return labeled, loose


def _sorted_piles(root: str, parts: list[list[str]]) -> list[str]:
    """The folders beside the people's that hold several people, as `--sort-into` leaves them.

    `parts` has the steps from `root` to each photo.
    """
    people = {steps[0] for steps in parts if len(steps) == 2}
    if not people:
        return []
    inner: dict[str, set[str]] = {}
    for steps in parts:
        if len(steps) > 2 and steps[0] not in people:
            inner.setdefault(steps[0], set()).add(as_name(person_of(steps[1])))
    known = {as_name(person_of(folder)) for folder in people}
    return [
        folder
        for folder, held in inner.items()
        if 2 * len(held & known) > len(held)
        or any(os.path.isdir(os.path.join(root, folder, other)) for other in OTHERS.values())
    ]


def _from_file_names(
    files: list[str], names: Names | None, alone: bool
) -> tuple[list[Labeled], tuple[str, ...]]:
    if names in ("folder", "parent"):
        folders = (Path(os.path.abspath(file)).parent.name for file in files)
        return list(map(Labeled, map(person_of, folders), files)), ()
    if names == "file":
        return [Labeled(PHOTO_ENDING.sub("", Path(file).name), file) for file in files], ()
    named, unnamed = [], []
    for file in files:
        stem = Path(file).stem
        if _CAMERA_NAME.fullmatch(stem):
            unnamed.append(Labeled(stem, file))
        else:
            named.append(Labeled(_COUNTER.sub("", stem) or stem, file))
    if alone and not unnamed and len(named) > 1 and len({photo.person for photo in named}) == 1:
        raise SourceError(
            f"Every file is named '{named[0].person}' plus a counter: one person, or one each? "
            "Choose --names parent (all are the folder's person) or --names file (one each)."
        )
    if len({photo.person for photo in unnamed}) < len(unnamed):  # equal names in several folders
        unnamed = [photo._replace(person=str(path_of(photo.photo))) for photo in unnamed]
    notice = (
        f"{len(unnamed)} photos have camera names, which say nothing of who they show, so each "
        "stands for itself. Put them in one folder a person to give them names."
    )
    return named + unnamed, (notice,) if unnamed else ()
