from collections import Counter
from pathlib import Path

import click

from eigenfaces import opening
from eigenfaces.cli import options, output, summary
from eigenfaces.editing import forget
from eigenfaces.model import Model


@click.command("forget")
@click.argument("names", metavar="[NAME]...", nargs=-1, shell_complete=options.complete_name)
@click.option("--photo", type=options.PATH, metavar="FILE", help="Forget only this photo's faces.")
@click.option(
    "--face",
    type=int,
    metavar="N",
    help="Forget only this face of that photo, as identify numbers it.",
)
@options.saved_model
@options.output_format()
def command(
    names: tuple[str, ...], photo: str | None, face: int | None, model_path: Path, form: str
) -> None:
    """Erase people, or single faces, from the model.

    Their names, their faces and their share in the components all go.

    \b
      eigenfaces forget "Jane Doe"
      eigenfaces forget --photo party.jpg --face 2
    """
    if not names and photo is None:
        raise click.UsageError("Give a NAME, or --photo FILE.")

    def change(model: Model) -> Model:
        with output.progress("Refitting") as progress:
            return forget(model, *names, photo=photo, face=face, progress=progress)

    old, new = opening.update(model_path, change, options.network_place())
    gone = dict(Counter(old.people) - Counter(new.people))
    done = [
        f"Forgot {output.count(faces, 'face')} of {name}"
        if name in new.people
        else f"Forgot {name} ({output.count(faces, 'face')})"
        for name, faces in gone.items()
    ]
    summary.show_change(new, model_path, new.notes, form, done, {"forgotten": gone})
