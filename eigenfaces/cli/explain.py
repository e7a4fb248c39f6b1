from pathlib import Path
from typing import Any

import click

from eigenfaces.cli import options, output, summary
from eigenfaces.core.options import Scaling
from eigenfaces.inputs.numbers import Decimal
from eigenfaces.report import pages

_TABLE_ONLY, _MODEL_ONLY = {"weights", "scaling"}, {"photo", "between", "attributes", "min_face"}


@click.command("explain")
@click.argument("table", metavar="[TABLE.csv]", required=False, type=options.FILE)
@click.option(
    "--output", "page", type=options.FILE, metavar="FILE.html", help="Write an offline page."
)
@click.option("--photo", type=options.PATH, help="Follow this photo to its answer.")
@click.option(
    "--between", nargs=2, metavar="A B", help="The two people of the nearest-mean boundary."
)
@click.option(
    "--attributes",
    type=options.FILE,
    metavar="FILE.csv",
    help="A file or person column, and attributes.",
)
@click.option("--control", metavar="COLUMN", help="Hold this fixed; for faces also 'brightness'.")
@click.option(
    "--components", type=int, metavar="N", help="How many to keep of a table, or to test."
)
@click.option("--factors", type=int, metavar="K", help="Add a factor analysis.")
@click.option("--weights", metavar="COLUMN", help="A table's probability weights.")
@click.option(
    "--scaling", type=options.choice(Scaling), help="For a table.  [default: standardize]"
)
@click.option("--nominal", multiple=True, metavar="COLUMN", help="Its numbers are categories.")
@click.option(
    "--decimal", type=options.choice(Decimal), help="The decimal mark, if it is ambiguous."
)
@options.force
@options.min_face
@options.saved_model
@options.output_format()
def command(
    table: Path | None, page: Path | None, force: bool, model_path: Path, form: str, **others: Any
) -> None:
    """The statistics behind a model, or of a table.

    \b
      eigenfaces explain --photo photo.png --output lesson.html
      eigenfaces explain --attributes light.csv --control brightness
      eigenfaces explain returns.csv --weights p --scaling center
    """
    # Here and not above: scipy.stats takes half a second, which --help should not cost.
    from eigenfaces.explaining.faces import explain
    from eigenfaces.explaining.table import explain_table
    from eigenfaces.report import statistics_text as text

    chosen = options.given(others)
    if wrong := chosen.keys() & (_MODEL_ONLY if table else _TABLE_ONLY):
        raise click.UsageError(
            f"--{min(wrong)} does not apply to a {'table' if table else 'model'}."
        )
    saved = pages.page_output(page, force) if page else None
    model = None if table else summary.open_model(model_path)
    found = explain(model, **chosen) if model else explain_table(table or "", **chosen)
    for notice in found["notices"] + (found.get("attributes") or {}).get("notices", []):
        output.notice(notice)
    if saved:
        from eigenfaces.report import lesson

        lesson.write_lesson(saved, model, found) if model else lesson.write_table_page(saved, found)
        output.notice(f"Saved {page}")
    if form == "json":
        output.document(found)
        return
    for number, section in enumerate(
        (text.model_sections if model else text.table_sections)(found)
    ):
        if number:
            output.line()
        output.line(section.title)
        if section.header:
            output.table(section.header, section.rows)
        if section.note:
            output.line(section.note)
