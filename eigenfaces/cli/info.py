from pathlib import Path

import click

from eigenfaces.cli import options, output, summary


@click.command("info")
@options.saved_model
@options.output_format()
def command(model_path: Path, form: str) -> None:
    """Say what a model holds.

    \b
      eigenfaces info --format json
    """
    model = summary.open_model(model_path)
    fields = summary.fields(model, model_path)
    if form == "json":
        output.document(fields)
        return
    summary.show(model)
    shown = ("method", "scaling", "classifier", "distance", "drop_first", "detect", "solver")
    chosen = [f"{name.replace('_', '-')} {fields[name]}" for name in shown if fields[name]]
    output.line(f"Settings: {', '.join(chosen)}")
    output.line(f'"Unknown" rests on: {model.matcher.calibration.basis}')
    output.line()
    output.table(["person", "photos"], model.people.items())
