"""A Model from its file, and a change to that file while other writers wait."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from eigenfaces.core.errors import OptionError
from eigenfaces.core.results import Notes
from eigenfaces.inputs.folders import PathLike
from eigenfaces.model import Model
from eigenfaces.settings import Settings
from eigenfaces.storage import schema, store


def load(path: PathLike, *, embedding: PathLike | None = None) -> Model:
    """Open a model file of this or any earlier release. It is never written, and never run.

    `embedding` says where the model's face network is now, if it has one.
    """
    with store.reading(Path(path)) as contents:
        settings, recipe, faces = schema.decode_source(contents)
        current = contents.fields["versions"]["description"] == settings.describer.version
        parts = schema.decode(contents, settings, recipe, faces) if current else None
    settings = _with_network_at(settings, Path(path), embedding)
    if parts:
        return Model(**vars(replace(parts, settings=settings)))
    from eigenfaces.trainer import fit

    notice = (
        f"{path} describes faces as another release did, so it was refitted from its own faces "
        "and distances may differ. The next change to it saves that."
    )
    return fit(faces.items(), recipe, settings, Notes(notices=(notice,)))


def update(
    path: PathLike, change: Callable[[Model], Model], embedding: PathLike | None = None
) -> tuple[Model, Model]:
    """Load, change and save a model. Returns it before and after."""
    if not os.path.isfile(path):
        load(path)  # raises, before a lock file is made
    with store.turn_to_write(path) as target:
        old = load(path, embedding=embedding)
        new = change(old)
        if new.faces is not old.faces:
            store.write(new, target)
    return old, new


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
