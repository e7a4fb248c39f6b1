"""`review`: from a pile of photos to a running app."""

import logging
import secrets
import socket
import webbrowser
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from threading import Thread

from eigenfaces.core.errors import EigenfacesError, OptionError, SourceError
from eigenfaces.core.options import is_within
from eigenfaces.core.recipe import Recipe
from eigenfaces.core.results import Notes
from eigenfaces.finding.framing import choose_recipe
from eigenfaces.inputs.folders import PathLike, listing
from eigenfaces.opening import load, take_answers
from eigenfaces.parallel.batches import Progress
from eigenfaces.reviewing.background import Background
from eigenfaces.reviewing.collection import Collection
from eigenfaces.reviewing.exchange import take_tags
from eigenfaces.reviewing.suggestions import suggesting
from eigenfaces.scanning import scan
from eigenfaces.settings import Settings
from eigenfaces.storage import index, store
from eigenfaces.storage.places import index_of


def review(
    photos: PathLike | Iterable[PathLike],
    *,
    model: PathLike = "model.eigenfaces",
    embedding: PathLike | None = None,
    min_face: int | None = None,
    port: int = 0,
    browser: bool = True,
    progress: Progress | None = None,
    ready: Callable[[str, Notes], None] = lambda address, _notes: print(address),
) -> None:
    """Find the faces of these photos, and serve the app that names them, until Ctrl-C.

    Args:
        photos: Files and folders.
        model: The file that the names go into. It is made if it does not exist.
        embedding: The ONNX file of a face network for a new model, or where the model's is now.
        min_face: The narrowest face to look for, in pixels. Default: by the photo's size.
        port: On 127.0.0.1. Default: any free one.
        browser: Whether to open the app in the user's browser.
        progress: Called with how many new photos are read, and of how many.
        ready: Called with the app's address, and with notes on the photos.
    """
    if not is_within(port, 0, 65535):
        raise OptionError(f"port must be from 0 to 65535, not {port!r}")
    collection, notes = open_collection(photos, Path(model), embedding, min_face, progress)
    work = Background(collection)
    work.start()
    try:
        _serve(work, port, browser, lambda address: ready(address, notes))
    except KeyboardInterrupt:
        pass
    finally:
        work.finish()


def open_collection(
    photos: PathLike | Iterable[PathLike],
    model: Path,
    embedding: PathLike | None = None,
    min_face: int | None = None,
    progress: Progress | None = None,
) -> tuple[Collection, Notes]:
    listed = listing(photos)
    if not (paths := listed.files):
        remedy = " ".join(listed.notices) or "Give photos, or folders of them."
        raise SourceError(f"There are no photos to review. {remedy}")
    store.check_is_model(model)
    take_answers(model)  # those of a review that was killed
    settings, recipe = _method(paths, model, embedding, min_face)
    index.create(index_of(model))
    describer = suggesting(settings).describer
    found, skipped = scan(index_of(model), paths, recipe, describer, progress)
    if not found:
        raise SourceError(
            f"No photo could be read ({skipped[0].file}: {skipped[0].reason})."
            if skipped
            else "The photos changed while they were read. Try again."
        )
    collection = Collection(model, found, settings, recipe, describer)
    return collection, Notes(tuple(skipped), listed.notices + take_tags(collection))


def _method(
    paths: list[str], model: Path, embedding: PathLike | None, min_face: int | None
) -> tuple[Settings, Recipe]:
    if model.exists() and model.stat().st_size:
        saved = load(model, embedding=embedding)
        return saved.settings, saved.recipe_with(min_face=min_face)
    settings = Settings.of(embedding=embedding, min_face=min_face)
    return replace(settings, min_face=None), choose_recipe(paths, settings.framing)


def _serve(work: Background, port: int, browser: bool, ready: Callable[[str], None]) -> None:
    from waitress.server import create_server

    from eigenfaces.reviewing.app import MAX_REQUEST_BYTES, make_app

    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise EigenfacesError(f"Cannot listen on port {port}. Choose another --port.") from error
    with listener:
        port, key, ticket = (
            listener.getsockname()[1],
            secrets.token_urlsafe(),
            secrets.token_urlsafe(),
        )
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # thumbnails do queue up
        app = make_app(work, key, port, ticket)
        server = create_server(
            app, sockets=[listener], threads=8, max_request_body_size=MAX_REQUEST_BYTES
        )
        ready(f"http://127.0.0.1:{port}/{key}/")
        if browser:  # in a thread, as a terminal's browser does not return
            Thread(
                target=webbrowser.open, args=[f"http://127.0.0.1:{port}/{ticket}"], daemon=True
            ).start()
        try:
            server.run()
        finally:
            server.close()
