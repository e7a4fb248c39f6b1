"""A Model to and from its file."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from eigenfaces import schema
from eigenfaces.core import atomic, container, shipped
from eigenfaces.core.errors import ModelError
from eigenfaces.core.results import Notes
from eigenfaces.model import Model


def load(path: str | os.PathLike[str]) -> Model:
    """Open a model file. Nothing in it is ever run."""
    path = Path(path)
    try:
        contents = container.read(path)
    except FileNotFoundError:
        raise ModelError(
            f"No model at {path}. Run 'eigenfaces train FOLDER' first, or pass --model."
        ) from None
    except OSError as error:
        raise ModelError(f"Cannot read the model {path}: {error.strerror}.") from error
    try:
        model = schema.decode(contents)
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
        raise container.damaged(path, "its parts do not fit together") from error
    if contents.fields.get("parameters") == shipped.fingerprint():
        return model
    from eigenfaces.trainer import fit

    notice = (
        f"{path} was made with other shipped parameters, so it was refitted from its own faces "
        "and distances may differ a little. Train it again to make this go away."
    )
    return fit(model.faces.items(), model.recipe, model.settings, Notes(notices=(notice,)))


def save(model: Model, path: str | os.PathLike[str], force: bool = False) -> Notes:
    """Write a model. The notes name the people who were only in the model that it replaced."""
    with _turn(path) as target:
        notes = Notes() if force else _check_replaceable(Path(path), model)
        _write(model, target)
    return notes


def update(path: str | os.PathLike[str], change: Callable[[Model], Model]) -> tuple[Model, Model]:
    """Load, change and save a model while other writers wait. Returns it before and after."""
    if not os.path.isfile(path):
        load(path)  # raises, before a lock file is made
    with _turn(path) as target:
        old = load(path)
        new = change(old)
        if new.faces is not old.faces:
            _write(new, target)
    return old, new


def check_is_model(path: Path) -> None:
    """Refuse early to train onto something that saving would refuse."""
    if path.exists() and not (
        path.is_file() and (not path.stat().st_size or container.has_magic(path))
    ):
        raise ModelError(
            f"{path} exists and is not a model. Choose another --model, or replace it with --force."
        )


@contextmanager
def _turn(path: str | os.PathLike[str]) -> Iterator[Path]:
    target = Path(os.path.realpath(path))  # so that a link to a model stays a link
    if target.exists() and not target.is_file():
        raise ModelError(f"{path} is not a file. Give --model a file name.")
    try:
        with atomic.locked(target):
            yield target
    except OSError as error:
        raise ModelError(
            f"Cannot write {path}: {error.strerror or error}. Nothing was changed."
        ) from error


def _write(model: Model, path: Path) -> None:
    with atomic.replacing(path) as file:
        container.write(file, *schema.encode(model))


def _check_replaceable(path: Path, new: Model) -> Notes:
    check_is_model(path)
    if not path.exists() or not path.stat().st_size:
        return Notes()
    try:
        old = schema.entries(container.read(path))
    except (ModelError, LookupError, TypeError, ValueError) as error:
        raise ModelError(
            f"{path} is damaged or from a later release, so it may hold faces that would be lost. "
            "Replace it with --force."
        ) from error
    kept = {(entry.person, entry.digest) for entry in new.faces.entries}
    lost = [entry for entry in old if (entry.person, entry.digest) not in kept]
    if enrolled := [entry.person for entry in lost if entry.enrolled]:
        raise ModelError(
            f"{path} has enrolled faces that the new model lacks ({_some(enrolled)}). "
            "Add their photos to the source, choose another --model, or drop them with --force."
        )
    digests = {digest for _, digest in kept}
    gone = [entry.person for entry in lost if entry.digest not in digests]
    notice = f"The replaced model had {len(gone)} faces that this one lacks ({_some(gone)})."
    return Notes(notices=(notice,) if gone else ())


def _some(names: list[str]) -> str:
    distinct = list(dict.fromkeys(names))
    return ", ".join(distinct[:5]) + (f" and {len(distinct) - 5} more" if distinct[5:] else "")
