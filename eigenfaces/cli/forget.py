from pathlib import Path

import click

from eigenfaces import opening
from eigenfaces.cli import options, output, summary
from eigenfaces.editing import forget


@click.command("forget")
@click.argument(
    "names", metavar="NAME...", nargs=-1, required=True, shell_complete=options.complete_name
)
@options.saved_model
@options.output_format()
def command(names: tuple[str, ...], model_path: Path, form: str) -> None:
    """Erase people from the model.

    Their names, their faces and their share in the components all go.

    \b
      eigenfaces forget "Jane Doe"
    """
    with output.progress("Refitting") as progress:
        old, new = opening.update(
            model_path,
            lambda model: forget(model, *names, progress=progress),
            options.network_place(),
        )
    gone = {name: old.people[name] for name in names}
    done = [f"Forgot {name} ({output.count(faces, 'face')})" for name, faces in gone.items()]
    summary.show_change(new, model_path, new.notes, form, done, {"forgotten": gone})
