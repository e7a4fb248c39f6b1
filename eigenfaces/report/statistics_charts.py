"""The charts of the lesson and of a table's page. Each caption says what is not drawn."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from eigenfaces.arrays import Array, group_means
from eigenfaces.report.charts import (
    BLUE,
    GRAY,
    INK,
    LARGE,
    MOST_TICKS,
    ORANGE,
    SMALL,
    Chart,
    finished,
    name_ticks,
    new_chart,
)
from eigenfaces.report.labels import MOST_LABELS, Label, add_labels
from eigenfaces.stats.describe import sample

_MOST_BARS, _MOST_DOTS = 60, 2000
_FEW = 15  # names that fit a small chart
_MOST_ARROWS, _MOST_NAMED_ROWS = 25, 100
_MARKERS = "os^Dv"


def scree(shares: Array) -> Chart:
    axes, numbers = new_chart("component", "share of the variance"), _first(shares)
    axes.bar(numbers, shares[numbers - 1], color=BLUE, label="each")
    axes.plot(numbers, shares.cumsum()[numbers - 1], ".-", color=ORANGE, label="so far")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False)
    caption = "The scree plot: each component's share of the total variance."
    return finished(axes, caption, _only_first(shares))


def signature_bars(signature: Array, space: str) -> Chart:
    axes = new_chart(f"component of the {space} space", "coordinate", (5.2, 2.8))
    axes.bar(_first(signature), signature[:_MOST_BARS], color=BLUE)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return finished(axes, "The signature z of the photo.", _only_first(signature))


def matrix(values: Array, caption: str, what: str = "", names: Sequence[str] = ()) -> Chart:
    """A square matrix in colors, with zero in the middle of the scale."""
    axes = new_chart(what, what, (5.2, 4.4) if len(names) <= _FEW else LARGE)
    reach = np.nanmax(abs(values), initial=0) or 1
    edge = len(values) + 0.5
    extent = None if 0 < len(names) <= MOST_TICKS else (0.5, edge, edge, 0.5)  # counted from 1
    drawn = axes.imshow(
        values, "RdBu_r", vmin=-reach, vmax=reach, interpolation="nearest", extent=extent
    )
    axes.figure.colorbar(drawn, shrink=0.8)
    if len(names) > MOST_TICKS:
        return finished(axes, caption, "There are too many to name, so they are numbered in order.")
    name_ticks(axes, names, names)
    return finished(axes, caption)


def face_map(points: Array, labels: Array, people: Sequence[str], probe: Array | None) -> Chart:
    axes, points = _plane(large=len(people) > 5), _two(points)
    shown, colors = sample(len(points), _MOST_DOTS), colormaps["tab10"]
    for kind, marker in enumerate(_MARKERS):
        own = shown[labels[shown] // 10 % len(_MARKERS) == kind]
        _dots(axes, points[own], c=colors(labels[own] % 10), marker=marker, s=16, alpha=0.7)
    means = group_means(points, labels)
    order = np.argsort(-np.bincount(labels), kind="stable")
    names = [Label(people[person], means[person]) for person in order]
    axes.plot(*means[order[:MOST_LABELS]].T, "+", color=INK, markersize=4)
    if probe is not None:
        axes.plot(*_two(probe[None]).T, "*", color=INK, markersize=13)
        names.insert(0, Label("the photo", _two(probe[None])[0], keyed=False, reach=5))
    unnamed = add_labels(axes, names)
    return finished(
        axes,
        "The faces on the first two components, colored by person. A cross is a person's mean.",
        _sampled(len(shown), len(points), "faces"),
        f"There is no room to name {unnamed} of the people." * bool(unnamed),
    )


def boundary(found: dict[str, Any], note: str) -> Chart:
    axes, names = _plane(large=False), []
    for points, person, color in zip(found["points"], found["people"], (BLUE, ORANGE), strict=True):
        names.append(Label(person, _two(points).mean(axis=0), color, reach=5))
        _dots(axes, _two(points), color=color, s=16, alpha=0.7)
        axes.plot(*names[-1].place, "X", color=color, markersize=11, markeredgecolor="white")
    (x, y), (across, down) = _two(np.array([found["midpoint"], found["difference"]]))
    if across or down:
        axes.axline((x, y), (x - down / 100, y + across / 100), color=GRAY, linestyle="--")
    add_labels(axes, names)
    return finished(axes, "The dashed line is halfway between two people's means.", note)


def biplot(scores: Array, loadings: Array, rows: Sequence[str], names: Sequence[str]) -> Chart:
    named_rows = len(rows) if len(rows) <= _MOST_NAMED_ROWS else 0
    axes, points, arrows = _plane(named_rows + len(names) > _FEW), _two(scores), _two(loadings)
    enlarged = 0.8 * abs(points).max() / abs(arrows).max()
    longest = np.argsort(-np.hypot(*arrows.T), kind="stable")[:_MOST_ARROWS]
    shown, arrows = sample(len(points), _MOST_DOTS), enlarged * arrows
    _dots(axes, points[shown], color=BLUE, s=14, alpha=0.7)
    for tip in arrows[longest]:
        style = {"arrowstyle": "->", "color": ORANGE, "shrinkA": 0, "shrinkB": 0}
        axes.annotate("", tip, (0, 0), arrowprops=style)
    axes.update_datalim(1.3 * arrows)
    labels = [Label(names[index], arrows[index], ORANGE, keyed=False) for index in longest]
    labels += [Label(rows[index], points[index], BLUE) for index in range(named_rows)]
    unnamed = add_labels(axes, labels)
    return finished(
        axes,
        "The biplot: rows as their scores, and variables as arrows of their loadings, drawn "
        f"{enlarged:.3g} times as long.",
        _sampled(len(shown), len(points), "rows"),
        "There are too many rows to name." * (not named_rows),
        f"Only the {len(longest)} longest of {len(names)} arrows are drawn."
        * (len(names) > len(longest)),
        f"There is no room for {unnamed} of the names." * bool(unnamed),
    )


def scatter(test: dict[str, Any], x: str, y: str, caption: str, total: int) -> Chart:
    """`total` is how many points there are, of which the test may hold a sample."""
    points, levels = test["points"], test.get("levels") or ()
    axes = new_chart(x, y, SMALL if len(levels) <= _FEW else (LARGE[0], 4.6))
    _dots(axes, points, color=BLUE, s=12, alpha=0.6 if len(points) < 200 else 0.25)
    if levels:
        name_ticks(axes, levels)
        axes.set_xlim(-0.5, len(levels) - 0.5)
    if line := test.get("line"):
        ends = np.array([points[:, 0].min(), points[:, 0].max()])
        axes.plot(ends, line["intercept"] + line["slope"] * ends, color=GRAY, label="least squares")
        if medians := test.get("binned_medians"):
            axes.plot(*np.transpose(medians), "o-", color=ORANGE, label="binned medians")
        axes.figure.legend(frameon=False, loc="outside upper right", ncols=2)
    return finished(axes, caption, _sampled(len(points), total, "rows"))


def _dots(axes: Axes, points: Array, **style: Any) -> None:
    axes.scatter(points[:, 0], points[:, 1], **style)


def _sampled(shown: int, total: int, what: str) -> str:
    return f"The dots are a seeded random sample of {shown:,} of the {total:,} {what}." * (
        shown < total
    )


def _first(values: Array) -> Array:
    return np.arange(1, min(len(values), _MOST_BARS) + 1)


def _only_first(values: Array) -> str:
    return f"The first {_MOST_BARS} of {len(values):,} are drawn." * (len(values) > _MOST_BARS)


def _plane(large: bool) -> Axes:
    axes = new_chart("component 1", "component 2", LARGE if large else (5.2, 4.4))
    axes.set_aspect("equal", "datalim")  # or right angles would not look right
    axes.margins(0.07)
    return axes


def _two(points: Array) -> Array:
    """The first two columns, with zeros for a space of one component."""
    return np.pad(points[:, :2], ((0, 0), (0, max(0, 2 - points.shape[1]))))
