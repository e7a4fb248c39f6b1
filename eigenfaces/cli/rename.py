from pathlib import Path

import click

from eigenfaces import opening
from eigenfaces.cli import options, output, summary
from eigenfaces.core.names import as_name
from eigenfaces.editing import rename


@click.command("rename")
@click.argument("old", shell_complete=options.complete_name)
@click.argument("new", shell_complete=options.complete_name)
@options.saved_model
@options.output_format()
def command(old: str, new: str, model_path: Path, form: str) -> None:
    """Rename a person, or merge them into another.

    \b
      eigenfaces rename group-01 "Jane Doe"
    """
    with output.progress("Refitting") as progress:
        before, after = opening.update(
            model_path,
            lambda model: rename(model, old, new, progress=progress),
            options.network_place(),
        )
    old, new = as_name(old), as_name(new)
    merged = new != old and new in before.people
    done = f"Merged {old} into {new}" if merged else f"Renamed {old} to {new}"
    summary.show_change(after, model_path, after.notes, form, [done], {"merged": merged})
