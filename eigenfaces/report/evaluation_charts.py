"""The charts of an evaluation."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.ticker import MaxNLocator, PercentFormatter

from eigenfaces.report import evaluation_text
from eigenfaces.report.charts import (
    BLUE,
    GRAY,
    INK,
    LARGE,
    MOST_TICKS,
    ORANGE,
    Chart,
    finished,
    literal,
    name_ticks,
    new_chart,
)

NAMES = ("learning-curve", "cmc", "roc", "open-set", "confusion")
_MOST_CURVES = 10


def charts_of(summary: dict[str, Any]) -> dict[str, Chart]:
    """Those that apply, by their NAMES."""
    sweep = summary.get("sweep") or [{}]
    found = (
        "train_per_person" in sweep[0] and _learning_curve(sweep),
        summary.get("cmc") and _cmc(summary["cmc"]),
        summary["roc"] and _roc(summary["roc"]),
        summary.get("open_set") and _open_set(summary),
        summary.get("confusion") and _confusion(summary),
    )
    return {name: chart for name, chart in zip(NAMES, found, strict=True) if chart}


def _learning_curve(sweep: list[dict[str, Any]]) -> Chart:
    others = [name for name in evaluation_text.swept(sweep) if name != "train_per_person"]
    curves: dict[str, list[dict[str, Any]]] = {}
    for row in sorted(sweep, key=lambda row: row["train_per_person"]):
        name = ", ".join(f"{name.replace('_', '-')} {row[name]}" for name in others)
        curves.setdefault(name, []).append(row)
    axes = new_chart("training photos a person", "known faces", (LARGE[0], 4.4))
    for number, (name, rows) in enumerate(sorted(curves.items())[:_MOST_CURVES]):
        photos, color = [row["train_per_person"] for row in rows], f"C{number}"
        label = literal(name, longest=50)["s"].replace("$", r"\$") or None
        axes.plot(photos, [row["rank1"] for row in rows], "o-", color=color, label=label)
        axes.plot(photos, [row["matched"] for row in rows], ".--", color=color)
        ends = np.transpose([row["rank1_interval"] for row in rows])
        axes.fill_between(photos, *ends, color=color, alpha=0.12, linewidth=0)
    if others:
        axes.figure.legend(frameon=False, loc="outside lower center", ncols=2)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    _shares_up(axes)
    return finished(
        axes,
        "The learning curve. Solid: the right person is nearest, with its 95% interval. Dashed:",
        "they are also named. Photos that train are no probes, so the probes differ along it.",
        f"Only {_MOST_CURVES} of the {len(curves)} curves are drawn."
        * (len(curves) > _MOST_CURVES),
    )


def _cmc(shares: list[float]) -> Chart:
    axes = new_chart("k", "right person in the nearest k")
    axes.plot(range(1, len(shares) + 1), shares, ".-", color=BLUE)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    _shares_up(axes)
    return finished(
        axes,
        f"The CMC curve: how often the right person is among the nearest k, up to {len(shares)}.",
    )


def _roc(points: list[list[float]]) -> Chart:
    axes = new_chart("false accepts", "true accepts")
    axes.step(*np.transpose(points), color=BLUE, where="post")
    _shares_up(axes)
    _rare_shares_across(axes)
    return finished(
        axes,
        "The ROC curve: as the threshold moves, the pairs of one person that are accepted (true",
        "accepts) against the pairs of two people that are (false accepts).",
    )


def _open_set(summary: dict[str, Any]) -> Chart:
    axes, rate = new_chart("strangers named", "known faces named rightly"), summary["options"]
    points = [(point["strangers_named"], point["matched"]) for point in summary["open_set"]]
    rate, measured = rate["false_match_rate"], summary["strangers_named"]
    axes.plot(*np.transpose(points), color=BLUE)
    axes.axvline(rate, color=GRAY, linestyle="--", label=f"set: {100 * rate:g}%")
    label = f"measured: {evaluation_text.percent(measured)}"
    axes.plot(measured, summary["matched"], "o", color=ORANGE, clip_on=False, label=label)
    axes.figure.legend(frameon=False, loc="outside upper right", ncols=2)
    _shares_up(axes)
    _rare_shares_across(axes)
    return finished(
        axes,
        "Known faces against strangers, as the threshold moves. The dashed line is the false match",
        "rate that was set, and the dot is what was measured with it.",
    )


def _confusion(summary: dict[str, Any]) -> Chart:
    people, counts = summary["confusion"]["people"], np.array(summary["confusion"]["matrix"])
    wrong = counts.copy()
    np.fill_diagonal(wrong, 0)
    # Of many people, those in the most frequent mistakes come first.
    chosen: dict[int, None] = {}
    for cell in np.argsort(-wrong, axis=None, kind="stable")[: np.count_nonzero(wrong)]:
        both = dict.fromkeys(n for n in divmod(int(cell), len(people) + 1) if n < len(people))
        chosen |= both if len(chosen | both) <= MOST_TICKS else {}
    shown = sorted(list(chosen | dict.fromkeys(range(len(people))))[:MOST_TICKS])
    cells = np.ix_(shown, [*shown, -1])
    names, drawn = [people[index] for index in shown], counts[cells]

    side = LARGE[0] if len(shown) > 15 else 5.2
    axes = new_chart("the nearest person", "the person in the probe", (side, side))
    colors = ListedColormap(["white", "#bcd6fb", "#ffc08f"])
    axes.imshow(np.sign(drawn) + np.sign(wrong[cells]), colors, vmin=0, vmax=2)
    digits = max(2, len(str(drawn.max())))
    size = min(9, 1.4 * (72 * side - 130) / (len(shown) + 1) / digits)
    for row, column in np.argwhere(drawn):
        axes.text(column, row, drawn[row, column], size=size, ha="center", va="center", color=INK)
    name_ticks(axes, [*names, "(no face)"], names)
    for axis, count in ((axes.xaxis, len(shown) + 1), (axes.yaxis, len(shown))):
        axis.set_ticks(np.arange(count) + 0.5, minor=True)
    axes.grid(which="minor", color="#e3e7ed", linewidth=0.5)
    axes.tick_params(which="minor", length=0)
    return finished(
        axes,
        "The confusion matrix: who came nearest to each person's probes, named or not.",
        "A photo counts each time it was tested." * (summary["trials"] > summary["probes"]),
        f"It shows {len(shown)} of the {len(people)} people, with {wrong[cells].sum()} of the "
        f"{wrong.sum()} mistakes; summary.json has them all." * (len(shown) < len(people)),
    )


def _shares_up(axes: Axes) -> None:
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    low, high = axes.get_ylim()
    axes.set_ylim(max(low, -0.01), min(high, 1 + 0.02 * (1 - low)))


def _rare_shares_across(axes: Axes) -> None:
    axes.set_xscale("symlog", linthresh=0.001)
    axes.set_xlim(0, 1)
    axes.set_xticks([0, 0.001, 0.01, 0.1, 1], ["0", "0.1%", "1%", "10%", "100%"])
