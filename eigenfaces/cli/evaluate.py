import shlex
import textwrap
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from eigenfaces.cli import options, output
from eigenfaces.evaluation.pairs import evaluate_pairs
from eigenfaces.evaluation.protocols import evaluate
from eigenfaces.evaluation.rates import FALSE_ACCEPT_RATES
from eigenfaces.evaluation.splits import Plan
from eigenfaces.evaluation.sweeps import check_sweepable
from eigenfaces.report import evaluation_text as text


def _sweep(
    context: click.Context, _: click.Parameter, given: tuple[str, ...]
) -> dict[str, list[Any]]:
    """Read each value as its own option would."""
    sweep: dict[str, list[Any]] = {}
    for item in given:
        name, _equals, values = item.partition("=")
        check_sweepable(name := name.strip().replace("-", "_"))
        option = next(param for param in context.command.params if param.name == name)
        if not values:
            raise click.BadParameter(f"{item!r} is not like components=10,20,50.")
        read = [option.process_value(context, value.strip()) for value in values.split(",")]
        sweep.setdefault(name, []).extend(read)
    return sweep


class _Remembering(click.Command):
    """Keeps the line that it was called with, for the report."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        kept = [argument for argument in args if argument != "--force"]
        ctx.meta[__name__] = shlex.join(["eigenfaces", "evaluate", *kept])
        return super().parse_args(ctx, args)


@click.command("evaluate", cls=_Remembering)
@click.argument("source", required=False, type=options.PATH)
@click.option("--train-per-person", type=int, metavar="K", help="Train on K photos of each person.")
@click.option("--folds", type=int, metavar="K", help="Test each of K parts on the others.")
@click.option(
    "--leave-one-out", is_flag=True, default=None, help="Test each photo on all the others."
)
@click.option(
    "--strangers", type=float, metavar="SHARE", help="Never train on this share of the people."
)
@click.option("--repeats", type=int, metavar="N", help="Draw the splits N times.")
@click.option(
    "--seed", type=int, default=0, show_default=True, metavar="N", help="Seeds the splits."
)
@click.option(
    "--probes", type=options.PATH, metavar="SOURCE", help="Train on all photos, and test on these."
)
@click.option(
    "--splits",
    type=options.FILE,
    metavar="FILE.csv",
    help="Use these splits, in rows of split,role,person,file.",
)
@click.option(
    "--pairs", type=options.FILE, metavar="FILE", help="Judge these pairs, in LFW's format."
)
@click.option(
    "--sweep",
    multiple=True,
    callback=_sweep,
    metavar="OPTION=A,B",
    help="Compare these values of a training option, or of train-per-person.",
)
@click.option(
    "--false-accept-rate",
    type=float,
    multiple=True,
    metavar="R",
    help="Report the true accepts at this rate of false ones.",
)
@click.option(
    "--output",
    "folder",
    type=options.FOLDER,
    metavar="FOLDER",
    help="Save tables, figures and a report.",
)
@options.force
@options.training
@options.output_format("csv")
def command(
    source: str | None,
    pairs: Path | None,
    sweep: dict[str, list[Any]],
    false_accept_rate: tuple[float, ...],
    folder: Path | None,
    force: bool,
    form: str,
    **others: Any,
) -> None:
    """Measure accuracy on photos that were not trained on.

    With no option, half of each person's photos train and the rest are tested.

    \b
      eigenfaces evaluate ./faces
      eigenfaces evaluate ./faces --folds 5 --strangers 0.25 --output results
      eigenfaces evaluate ./faces --sweep method=classic,robust --sweep components=20,50
      eigenfaces evaluate ./faces --sweep train-per-person=1,2,5 --format csv
    """
    chosen: dict[str, Any] = options.given(others) | {
        "false_accept_rates": false_accept_rate or FALSE_ACCEPT_RATES
    }
    plan = Plan(
        **{field.name: chosen.pop(field.name) for field in fields(Plan) if field.name in chosen}
    )
    if folder:
        from eigenfaces.report.evaluation import check_folder, write_evaluation

        check_folder(folder, force)
    with output.progress("Evaluating") as progress:
        if pairs:
            if (
                sweep
                or plan != Plan(seed=plan.seed)
                or chosen.keys() & {"probes", "splits", "names"}
            ):
                raise click.UsageError("--pairs has its own folds and names, and takes no sweep.")
            result = evaluate_pairs(pairs, source, seed=plan.seed, progress=progress, **chosen)
        elif source is None:
            raise click.UsageError("Give a SOURCE of labeled photos, or --pairs FILE.")
        else:
            result = evaluate(source, plan, sweep=sweep, progress=progress, **chosen)
    output.notes(result.notes)
    summary = result.summary
    if folder:
        write_evaluation(folder, result, click.get_current_context().meta[__name__], force)
        output.notice(f"Saved {folder / 'report.html'}, with its tables and figures")
    if form == "json":
        output.document(summary | output.notes_fields(result.notes))
    elif form == "csv":
        output.csv_rows(*text.csv_table(summary))
    else:
        output.line(f"Protocol: {summary['protocol']}")
        output.line(text.extent(summary))
        if summary.get("sweep"):
            output.table(*text.sweep_table(summary["sweep"]))
            for line in textwrap.wrap(f"{text.BEST_MARK} They are:", 100):
                output.line(line)
        output.table(["", "result", "95% interval"], text.headline(summary))
    output.exit_if_unreadable(result.notes)
