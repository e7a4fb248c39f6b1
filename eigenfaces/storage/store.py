"""Read a model's file, and write it so that nothing is lost."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from eigenfaces.core.errors import ModelError
from eigenfaces.core.faces import Entry, FaceSet
from eigenfaces.core.results import Notes
from eigenfaces.disk import atomic, container, locks
from eigenfaces.storage import migration, schema
from eigenfaces.storage.places import has_index, index_of


@contextmanager
def reading(
    path: Path, read: Callable[[], container.Contents] | None = None
) -> Iterator[container.Contents]:
    """The file's contents in the present format. A misfit in decoding them becomes a ModelError.

    `read` is that of `container.read_ahead`, if the reading has begun.
    """
    try:
        contents = read() if read else container.read(path)
    except FileNotFoundError:
        raise ModelError(
            f"No model at {path}. Run 'eigenfaces train FOLDER' first, or pass --model."
        ) from None
    except OSError as error:
        raise ModelError(f"Cannot read the model {path}: {error.strerror}.") from error
    try:
        yield migration.upgraded(contents)
    except schema.MISFITS as error:
        raise container.damaged(path, "its parts do not fit together") from error


def save(model: schema.Parts, path: str | os.PathLike[str], force: bool = False) -> Notes:
    """Write a model. The notes name the people who were only in the model that it replaced."""
    with turn_to_write(path) as target:
        notes = Notes() if force else _check_replaceable(Path(path), model.faces)
        write(model, target)
    return notes


def check_is_model(path: Path) -> None:
    """Refuse early to train onto something that saving would refuse."""
    if path.exists() and not (
        path.is_file() and (not path.stat().st_size or container.has_magic(path))
    ):
        raise ModelError(
            f"{path} exists and is not a model. Choose another --model, or replace it with --force."
        )


@contextmanager
def turn_to_write(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Wait for other writers. Gives the real file, so that a link to a model stays a link."""
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise ModelError(f"{path} is not a file. Give --model a file name.")
    try:
        with locks.locked(target):
            yield target
    except OSError as error:
        raise ModelError(
            f"Cannot write {path}: {error.strerror or error}. Nothing was changed."
        ) from error


def write(model: schema.Parts, target: Path, from_index: bool = False) -> None:
    """Call it within `turn_to_write`. The index follows the change, unless it came from there."""
    if not from_index and has_index(target):
        _update_index(target, model.faces)  # first, so that a kill leaves no forgotten face in it
    with atomic.writing(target) as file:
        container.write(file, *schema.encode(model))


def _check_replaceable(path: Path, new: FaceSet) -> Notes:
    check_is_model(path)
    if not path.exists() or not path.stat().st_size:
        return Notes()
    try:
        with reading(path) as contents:
            old = schema.decode_source(contents)[2].entries
    except ModelError as error:
        raise ModelError(
            f"{path} is damaged or from a later release, so it may hold faces that would be lost. "
            "Replace it with --force."
        ) from error
    names = [(entry, _names_of(entry, new)) for entry in old]
    if lost := [
        entry.person for entry, now in names if entry.added_later and entry.person not in now
    ]:
        raise ModelError(
            f"{path} has enrolled faces or names that the new model lacks ({_some(lost)}). Give "
            "the source those photos and names, choose another --model, or drop them with --force."
        )
    gone = [entry.person for entry, now in names if not now]
    notice = f"The replaced model had {len(gone)} faces that this one lacks ({_some(gone)})."
    return Notes(notices=(notice,) if gone else ())


def _names_of(entry: Entry, faces: FaceSet) -> set[str]:
    """What `faces` calls this face."""
    others = (faces.entries[index] for index in faces.by_digest.get(entry.digest, ()))
    return {other.person for other in others if entry.may_be_at(other.box)}


def _update_index(target: Path, new: FaceSet) -> None:
    """People who leave the model are renamed in the index if their faces stay, or else erased."""
    from eigenfaces.storage import index

    try:
        with reading(target) as contents:
            old = schema.decode_source(contents)[2]
    except ModelError:
        return
    leaving = set(old.people) - set(new.people)
    gone = [entry for entry in old.entries if entry.person in leaving]
    now = [
        (entry, _names_of(entry, new) if entry.box else _names_by_looks(entry, old, new))
        for entry in gone
    ]
    with index.opened(index_of(target)) as stored:
        stored.rename(
            dict.fromkeys(leaving) | {entry.person: min(names) for entry, names in now if names}
        )
        stored.erase(entry for entry, names in now if not names)


def _names_by_looks(entry: Entry, old: FaceSet, new: FaceSet) -> set[str]:
    """For a face of format 1, whose photo may also show somebody else."""
    crop, others = old.pixels[old.entries.index(entry)], new.by_digest.get(entry.digest, ())
    return {new.entries[i].person for i in others if new.pixels[i].tobytes() == crop.tobytes()}


def _some(names: list[str]) -> str:
    distinct = list(dict.fromkeys(names))
    return ", ".join(distinct[:5]) + (f" and {len(distinct) - 5} more" if distinct[5:] else "")
