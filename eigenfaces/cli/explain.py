from pathlib import Path
from typing import Any

import click

from eigenfaces.cli import options, output, summary
from eigenfaces.core.options import Scaling
from eigenfaces.inputs.numbers import Decimal
from eigenfaces.report.sections import blocks
from eigenfaces.report.slides import Destination

_TABLE_ONLY = {"weights", "scaling", "header"}
_MODEL_ONLY = {"photo", "between", "attributes", "min_face"}


@click.command("explain")
@click.argument("table", metavar="[TABLE.csv]", required=False, type=options.FILE)
@click.option(
    "--output",
    "page",
    type=click.Path(path_type=Path),
    metavar="FILE.html|FOLDER",
    help="Write an offline page. A folder also gets each figure as a file.",
)
@click.option("--photo", type=options.PATH, help="Follow this photo to its answer.")
@click.option(
    "--between", nargs=2, metavar="A B", help="The two people of the nearest-mean boundary."
)
@click.option(
    "--attributes",
    type=options.FILE,
    metavar="FILE.csv",
    help="Test the components against these attributes of each file or person.",
)
@click.option(
    "--control",
    metavar="COLUMN",
    help="Hold this column fixed in the tests. For faces, 'brightness' works too.",
)
@click.option(
    "--components",
    type=int,
    metavar="N",
    help="How many components of a table to keep, or of a model to test.",
)
@click.option("--factors", type=int, metavar="K", help="Add a factor analysis with K factors.")
@click.option("--weights", metavar="COLUMN", help="The table's column of probabilities.")
@click.option(
    "--scaling",
    type=options.choice(Scaling),
    help="How a table's columns are scaled.  [default: standardize]",
)
@click.option(
    "--nominal", multiple=True, metavar="COLUMN", help="Take this column's numbers for categories."
)
@click.option(
    "--decimal", type=options.choice(Decimal), help="The decimal mark, if it is ambiguous."
)
@click.option(
    "--header/--no-header", default=None, help="Whether a table's first row names its columns."
)
@options.force
@options.min_face
@options.saved_model
@options.output_format()
def command(
    table: Path | None, page: Path | None, force: bool, model_path: Path, form: str, **others: Any
) -> None:
    """Show the statistics behind a model, or those of a table.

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
    saved = page and Destination(page, "table.html" if table else "lesson.html", force)
    model = None if table else summary.open_model(model_path)
    found = explain(model, **chosen) if model else explain_table(table or "", **chosen)
    for notice in found["notices"] + (found.get("attributes") or {}).get("notices", []):
        output.notice(notice)
    if saved:
        from eigenfaces.report.lesson import lesson
        from eigenfaces.report.table_page import table_page

        saved.write(lesson(model, found) if model else table_page(found))
        output.notice(f"Saved {saved.page.path}")
    if form == "json":
        output.document(found)
        return
    for number, section in enumerate(
        (text.model_sections if model else text.table_sections)(found)
    ):
        if number:
            output.line()
        output.line(section.title)
        for block in blocks(section.header, section.rows) if section.header else ():
            output.table(*block)
        for line in section.note.splitlines():
            output.line(line)
