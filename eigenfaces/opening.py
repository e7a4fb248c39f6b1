"""A Model from its file, and a change to that file while other writers wait."""

import os
from collections.abc import Callable
from pathlib import Path

from eigenfaces.core.results import Notes
from eigenfaces.model import Model
from eigenfaces.storage import schema, store


def load(path: str | os.PathLike[str]) -> Model:
    """Open a model file of this or any earlier release. It is never written, and never run."""
    with store.reading(Path(path)) as contents:
        settings, recipe, faces = schema.decode_source(contents)
        if contents.fields["versions"]["description"] == settings.describer.version:
            return Model(**vars(schema.decode(contents, settings, recipe, faces)))
    from eigenfaces.trainer import fit

    notice = (
        f"{path} describes faces as another release did, so it was refitted from its own faces "
        "and distances may differ. The next change to it saves that."
    )
    return fit(faces.items(), recipe, settings, Notes(notices=(notice,)))


def update(path: str | os.PathLike[str], change: Callable[[Model], Model]) -> tuple[Model, Model]:
    """Load, change and save a model. Returns it before and after."""
    if not os.path.isfile(path):
        load(path)  # raises, before a lock file is made
    with store.turn_to_write(path) as target:
        old = load(path)
        new = change(old)
        if new.faces is not old.faces:
            store.write(new, target)
    return old, new
