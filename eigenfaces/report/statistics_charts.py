"""The charts of the lesson and of a table's page."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter
from PIL import Image

from eigenfaces.arrays import Array
from eigenfaces.report.charts import BLUE, GRAY, ORANGE, finished, literal, matrix_chart, new_chart

_MOST_LABELS = 25


def scree(shares: Array) -> Image.Image:
    axes = new_chart("component", "share of the variance")
    numbers = np.arange(1, len(shares[:60]) + 1)
    axes.bar(numbers, shares[:60], color=BLUE, label="each")
    axes.plot(numbers, shares.cumsum()[:60], ".-", color=ORANGE, label="so far")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False)
    return finished(axes)


def correlation_matrix(values: Array, names: Sequence[str], what: str = "") -> Image.Image:
    axes = new_chart(what, what, (5.2, 4.4))
    return matrix_chart(axes, values, names, names, cmap="RdBu_r", vmin=-1, vmax=1)


def face_map(
    points: Array, labels: Array, people: Sequence[str], probe: Array | None
) -> Image.Image:
    axes = _plane()
    _dots(axes, _two(points), c=labels % 10, cmap="tab10", vmin=0, vmax=9, s=14, alpha=0.8)
    for label, person in enumerate(people if len(people) <= _MOST_LABELS else ()):
        axes.text(
            *_two(points)[labels == label].mean(axis=0), **literal(person, size=9), ha="center"
        )
    if probe is not None:
        axes.plot(*_two(probe[None]).T, "k*", markersize=13)
        axes.annotate("the photo", _two(probe[None])[0], (8, -10), textcoords="offset points")
    return finished(axes)


def boundary(found: dict[str, Any]) -> Image.Image:
    axes = _plane()
    for points, person, color in zip(found["points"], found["people"], (BLUE, ORANGE), strict=True):
        x, y = _two(points).mean(axis=0)
        _dots(axes, _two(points), color=color, s=16)
        axes.plot(x, y, "X", color=color, markersize=12, markeredgecolor="white")
        axes.annotate(
            xy=(x, y), xytext=(7, 7), textcoords="offset points", **literal(person, "text")
        )
    (x, y), (across, down) = _two(np.array([found["midpoint"], found["difference"]]))
    if across or down:
        axes.axline((x, y), (x - down / 100, y + across / 100), color=GRAY, linestyle="--")
    return finished(axes)


def biplot(
    scores: Array, loadings: Array, rows: Sequence[str], names: Sequence[str]
) -> Image.Image:
    axes, points, arrows = _plane(), _two(scores), _two(loadings)
    arrows = arrows * 0.8 * abs(points).max() / abs(arrows).max()
    _dots(axes, points[:: 1 + len(points) // 2000], color=BLUE, s=14, alpha=0.7)
    for (x, y), label in zip(points, rows if len(rows) <= _MOST_LABELS else (), strict=False):
        axes.text(x, y, **literal(f" {label}", size=8), color=BLUE)
    for index in np.argsort(-np.hypot(*arrows.T))[:_MOST_LABELS]:
        x, y = arrows[index]
        axes.annotate("", (x, y), (0, 0), arrowprops={"arrowstyle": "->", "color": ORANGE})
        axes.text(
            x, y, **literal(names[index], size=9), color=ORANGE, ha="left" if x > 0 else "right"
        )
    axes.update_datalim(1.3 * arrows)
    return finished(axes)


def scatter(test: dict[str, Any], x: str, y: str) -> Image.Image:
    axes, points = new_chart(x, y), test["points"]
    _dots(axes, points, color=BLUE, s=12, alpha=0.6 if len(points) < 200 else 0.25)
    if levels := test.get("levels"):
        axes.set_xticks(range(len(levels)), [""] * len(levels))
        for position, level in enumerate(levels):
            place = axes.get_xaxis_transform()
            axes.text(
                position, -0.03, **literal(level, size=8), ha="center", va="top", transform=place
            )
        axes.xaxis.labelpad = 12
        axes.set_xlim(-0.5, len(levels) - 0.5)
    if line := test.get("line"):
        ends = np.array([points[:, 0].min(), points[:, 0].max()])
        axes.plot(ends, line["intercept"] + line["slope"] * ends, color=GRAY, label="least squares")
        if medians := test.get("binned_medians"):
            axes.plot(*np.transpose(medians), "o-", color=ORANGE, label="binned medians")
        axes.legend(frameon=False)
    return finished(axes)


def signature_bars(signature: Array, space: str) -> Image.Image:
    axes = new_chart(f"component of the {space} space", "coordinate", (5.2, 2.8))
    axes.bar(np.arange(1, len(signature[:40]) + 1), signature[:40], color=BLUE)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return finished(axes)


def _dots(axes: Axes, points: Array, **style: Any) -> None:
    axes.scatter(points[:, 0], points[:, 1], **style)


def _plane() -> Axes:
    axes = new_chart("component 1", "component 2", (5.2, 4.4))
    axes.set_aspect("equal", "datalim")  # or right angles would not look right
    return axes


def _two(points: Array) -> Array:
    """The first two columns, with zeros for a space of one component."""
    return np.pad(points[:, :2], ((0, 0), (0, max(0, 2 - points.shape[1]))))
