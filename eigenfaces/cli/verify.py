import sys
from dataclasses import asdict
from pathlib import Path

import click
from click.core import ParameterSource

from eigenfaces.cli import options, output, rows, summary
from eigenfaces.core.recipe import Detect
from eigenfaces.verifying import verify


@click.command("verify")
@click.argument("a", type=options.PATH)
@click.argument("b", type=options.PATH)
@options.rate("0.01")
@options.detect
@options.min_face
@options.embedding
@options.model
@options.output_format()
def command(
    a: str,
    b: str,
    false_match_rate: float | None,
    detect: Detect | None,
    min_face: int | None,
    embedding: str | None,
    model_path: Path,
    form: str,
) -> None:
    """Say whether two photos show the same person.

    The exit code is 0 for the same person and 4 for different people. It needs no model, and uses
    one only if you pass --model.

    \b
      eigenfaces verify old.jpg new.jpg
    """
    named = click.get_current_context().get_parameter_source("model_path")
    model = summary.open_model(model_path) if named is ParameterSource.COMMANDLINE else None
    verdict = verify(
        a,
        b,
        model=model,
        false_match_rate=false_match_rate,
        detect=detect,
        min_face=min_face,
        embedding=embedding,
    )
    for photo, faces in zip((a, b), verdict.faces, strict=True):
        if faces > 1:
            output.notice(f"{photo} has {faces} faces; used the most prominent one.")
    if form == "json":
        output.document({"files": [a, b], **asdict(verdict)})
    else:
        answer = "same person" if verdict.same else "different people"
        output.line(f"{answer} ({rows.closeness(verdict.distance, verdict.false_match_rate)})")
    sys.exit(0 if verdict.same else output.DIFFERENT_PEOPLE)
