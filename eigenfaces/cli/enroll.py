from collections import Counter
from pathlib import Path

import click

from eigenfaces import opening
from eigenfaces.cli import options, output, summary
from eigenfaces.core.recipe import Detect
from eigenfaces.editing import enroll, enroll_from
from eigenfaces.model import Model


@click.command("enroll")
@click.argument("name", required=False, shell_complete=options.complete_name)
@click.argument("photos", metavar="[PHOTO]...", nargs=-1, type=options.PATH)
@click.option(
    "--from",
    "results",
    type=options.FILE,
    metavar="RESULTS.csv",
    help="The CSV of identify, with its confirmed column filled in.",
)
@click.option(
    "--new", "allow_new", is_flag=True, help="Let --from add people whom the model lacks."
)
@options.detect
@options.min_face
@options.saved_model
@options.output_format()
def command(
    name: str | None,
    photos: tuple[str, ...],
    results: Path | None,
    allow_new: bool,
    detect: Detect | None,
    min_face: int | None,
    model_path: Path,
    form: str,
) -> None:
    """Add photos of a new or known person.

    The model alone is enough: the old photos are not needed.

    \b
      eigenfaces enroll "Jane Doe" jane1.jpg jane2.jpg
      eigenfaces enroll --from results.csv
    """
    if (name is not None) if results else not photos:
        raise click.UsageError("Give a NAME and photos, or --from RESULTS.csv, but not both.")
    if allow_new and not results:
        raise click.UsageError("--new needs --from.")

    def change(model: Model) -> Model:
        with output.progress("Enrolling") as progress:
            if results:
                return enroll_from(
                    model,
                    results,
                    new=allow_new,
                    detect=detect,
                    min_face=min_face,
                    progress=progress,
                )
            return enroll(
                model, name or "", photos, detect=detect, min_face=min_face, progress=progress
            )

    old, new = opening.update(model_path, change, options.network_place())
    added = Counter(entry.person for entry in set(new.faces.entries) - set(old.faces.entries))
    done = [
        f"Enrolled {output.count(number, 'face')} of {person}"
        + " (new)" * (person not in old.people)
        for person, number in sorted(added.items())
    ]
    extra = {"added": dict(sorted(added.items()))}
    summary.show_change(new, model_path, new.notes, form, done or ["Nothing changed"], extra)
