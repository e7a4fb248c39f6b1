"""A Model from its file, and a change to that file while other writers wait."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from eigenfaces.core.errors import OptionError
from eigenfaces.core.results import Notes
from eigenfaces.disk.container import Contents
from eigenfaces.inputs.folders import PathLike
from eigenfaces.model import Model
from eigenfaces.settings import Settings
from eigenfaces.storage import schema, store
from eigenfaces.storage.places import has_index, index_of


def load(path: PathLike, *, embedding: PathLike | None = None) -> Model:
    """Open a model file of this or any earlier release. It is never written, and never run.

    `embedding` says where the model's face network is now, if it has one.
    """
    return load_from(path, embedding, None)


def load_from(
    path: PathLike, embedding: PathLike | None, read: Callable[[], Contents] | None
) -> Model:
    """As `load`. `read` is that of `container.read_ahead`, if the reading has begun."""
    with store.reading(Path(path), read) as contents:
        settings, recipe, faces = schema.decode_source(contents)
        current = contents.fields["versions"]["description"] == settings.describer.version
        parts = schema.decode(contents, settings, recipe, faces) if current else None
    settings = _with_network_at(settings, Path(path), embedding)
    beside = index_of(path) if has_index(path) else None
    if parts:
        return Model(**vars(replace(parts, settings=settings)), index=beside)
    from eigenfaces.trainer import fit

    notice = (
        f"{path} is from another release, so it was refitted from its own faces "
        "and distances may differ. The next change to it saves that."
    )
    return replace(fit(faces.items(), recipe, settings, Notes(notices=(notice,))), index=beside)


def update(
    path: PathLike, change: Callable[[Model], Model], embedding: PathLike | None = None
) -> tuple[Model, Model]:
    """Load, change and save a model. Returns it before and after."""
    if not os.path.isfile(path) and not has_index(path):
        load(path)  # raises, before a lock file is made
    with store.turn_to_write(path) as target:
        _take_answers(target)
        old = load(path, embedding=embedding)
        new = change(old)
        if new.faces is not old.faces:
            store.write(new, target)
    return old, new


def take_answers(path: PathLike) -> None:
    """Give the model the names that `review` has saved in the index, if there are any."""
    if has_index(path):
        from eigenfaces.storage import index

        with index.opened(index_of(path)) as stored:
            waiting = stored.db.execute("SELECT 1 FROM waiting").fetchone()
        if waiting:
            with store.turn_to_write(path) as target:
                _take_answers(target)


def _take_answers(target: Path) -> None:
    """A kill between the two writes does no harm: taking an answer twice changes nothing."""
    if not has_index(target):
        return
    from eigenfaces.editing import with_answers
    from eigenfaces.recutting import OldFace, cut_again
    from eigenfaces.refitting import refit
    from eigenfaces.storage import index
    from eigenfaces.trainer import fit

    with index.opened(index_of(target)) as stored:
        waiting = stored.waiting()
    if not waiting:
        return
    model = load(target) if target.exists() and target.stat().st_size else None
    settings, recipe = (model or waiting[-1]).settings, (model or waiting[-1]).recipe
    answers = []
    for _, face, its_settings, its_recipe in waiting:
        if not face.entry.person or (
            recipe.cuts_like(its_recipe) and settings.same_network(its_settings)
        ):
            answers.append(face)
        else:  # the model was trained anew since the answer was given
            old = OldFace(face, its_recipe, face.entry.photo)
            answers += cut_again([old], recipe._replace(measurer=settings.embedding), None)[0]
    if faces := with_answers(model.faces.items() if model else [], answers):
        new = refit(model, faces) if model else fit(faces, recipe, settings)
        store.write(new, target, from_index=True)
    else:
        target.unlink(missing_ok=True)  # a model of nobody cannot be saved
    with index.opened(index_of(target)) as stored:
        stored.taken(waiting)


def _with_network_at(settings: Settings, model: Path, given: PathLike | None) -> Settings:
    """A network that is gone from its place may have moved along with the model."""
    network = settings.embedding
    if network is None:
        if given is not None:
            raise OptionError(
                f"{model} uses no face network; give it one with "
                f"'eigenfaces train {model} --embedding {os.fspath(given)}'"
            )
        return settings
    from eigenfaces.features.network import checksum_of, wrong_file

    path = Path(given or model.with_name(Path(network.path).name or model.name))
    if given is None and (os.path.isfile(network.path) or not os.path.isfile(path)):
        return settings
    if checksum_of(str(path)) == network.checksum:
        return replace(settings, embedding=network._replace(path=os.path.abspath(path)))
    if given is None:
        return settings
    raise wrong_file(str(path))
