import os
from pathlib import Path
from typing import Any

import click

from eigenfaces.cli import options, output, summary
from eigenfaces.core.errors import ModelError
from eigenfaces.core.results import Notes
from eigenfaces.storage import store
from eigenfaces.trainer import train


@click.command("train")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, type=options.PATH)
@options.training
@click.option("--force", is_flag=True, help="Replace the model file, whatever it holds.")
@click.option(
    "--scheduler",
    metavar="ADDRESS",
    help="Run on this dask scheduler, whose workers see the photos.",
)
@options.model
@options.output_format()
def command(
    sources: tuple[str, ...], force: bool, model_path: Path, form: str, **settings: Any
) -> None:
    """Build a model from labeled photos.

    A SOURCE is a folder with one folder of photos for each person, a folder of files named like
    alice_01.jpg, a list file with lines of path;label, or a model, whose faces are cut again.

    \b
      eigenfaces train ./faces
      eigenfaces train ./faces --method classic --components 50
      eigenfaces train model.eigenfaces --embedding network.onnx
    """
    if not force:
        store.check_is_model(model_path)
    with output.progress("Training") as progress:
        model = train(sources, progress=progress, **options.given(settings))
    lost = [skip for skip in model.notes.skipped if skip.unreadable]
    if lost and not force and os.path.realpath(model_path) in map(os.path.realpath, sources):
        output.notes(Notes(tuple(lost)))
        raise ModelError(
            f"{model_path} was left as it is, as it has faces that would be lost. "
            "Choose another --model, or drop them with --force."
        )
    notes = model.notes.joined(store.save(model, model_path, force))
    skipped = f"; skipped {output.count(len(notes.skipped), 'photo')}" if notes.skipped else ""
    summary.show_change(model, model_path, notes, form, [f"Saved {model_path}{skipped}"], {})
