"""Name the points of a chart, so that no two names overprint."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.textpath import text_to_path

from eigenfaces.arrays import Array
from eigenfaces.report.charts import GRAY, INK, literal

MOST_LABELS = 150
_MOST_LETTERS = 420  # in all names together. Past that, the points get numbers and a key
_SIZE, _KEY_SIZE = 9, 7.5  # points
_GAP = 1.5  # points around each label
_STEPS = np.arange(0, 300, 3.0)  # points between a label and its place, the nearest first
_TURNS = np.exp(2j * np.pi * np.arange(24) / 24)


class Label(NamedTuple):
    text: str
    place: Array  # x and y
    color: str = INK
    keyed: bool = True  # whether a number may stand in for it
    reach: float = 1.5  # in points, of the marker at its place


def add_labels(axes: Axes, labels: Sequence[Label]) -> int:
    """Call this last, as it fixes the layout. Returns how many labels found no room."""
    figure, shown = axes.figure, list(labels[:MOST_LABELS])
    assert isinstance(figure, Figure)
    if sum(len(literal(label.text)["s"]) for label in shown) > _MOST_LETTERS:
        shown = _with_key(figure, shown)
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    per_pixel = 72 / figure.dpi
    room = axes.bbox.get_points() * per_pixel
    places = axes.transData.transform(np.reshape([label.place for label in shown], (-1, 2)))
    places = places * per_pixel
    # No label covers a named point.
    centers, halves = places.copy(), np.outer([label.reach for label in shown], [1, 1])
    for label, place in zip(shown, places, strict=True):
        style = literal(label.text, "text", size=_SIZE)
        half = np.array([_width(label.text, _SIZE) / 2, 0.55 * _SIZE]) + _GAP
        # Around the place in ever wider rings, with the label's near side on the ring. The side
        # away from the origin comes first, as an arrow comes from there.
        turns = _TURNS[np.argsort(-(_TURNS * complex(*label.place).conjugate()).real)]
        across, up = (
            np.outer(_STEPS + 1.5 * label.reach, part) + side * np.clip(2 * part, -1, 1)
            for part, side in ((turns.real, half[0]), (turns.imag, half[1]))
        )
        options = place + np.column_stack([across.ravel(), up.ravel()])
        free = ((options - half >= room[0]) & (options + half <= room[1])).all(axis=1)
        for center, other in zip(centers, halves, strict=True):
            free &= (abs(options - center) >= half + other).any(axis=1)
        if not free.any():
            continue
        ring, center = free.argmax() // len(_TURNS), options[free.argmax()]
        centers, halves = np.vstack([centers, center]), np.vstack([halves, half])
        if ring > 0:
            edge = np.clip(place, center - half + _GAP, center + half - _GAP)
            ends = axes.transData.inverted().transform(np.array([place, edge]) / per_pixel)
            axes.plot(*ends.T, color=GRAY, linewidth=0.5, scalex=False, scaley=False)
        axes.annotate(
            xy=tuple(label.place),
            xytext=tuple(center - place),
            textcoords="offset points",
            ha="center",
            va="center",
            color=label.color,
            bbox={"facecolor": "white", "edgecolor": "none", "alpha": 0.75, "pad": 0.3},
            **style,
        )
    return len(labels) - (len(centers) - len(places))


def _with_key(figure: Figure, labels: list[Label]) -> list[Label]:
    """Make room below the chart, and list each number's name there."""
    keyed = [label for label in labels if label.keyed]
    lines = [f"{n}: {literal(label.text)['s']}" for n, label in enumerate(keyed, 1)]
    width, height = figure.get_size_inches() * 72
    column = 10 + max((_width(line, _KEY_SIZE, 40) for line in lines), default=0)
    rows = -(-len(lines) // max(1, int((width - 10) // column)))
    below = 1.35 * _KEY_SIZE * (rows + 1)
    figure.set_size_inches(width / 72, (height + below) / 72)
    share = below / (height + below)
    figure.set_layout_engine("constrained", rect=(0, share, 1, 1 - share))
    for index, (line, label) in enumerate(zip(lines, keyed, strict=True)):
        x, y = 10 + index // rows * column, below - 1.35 * _KEY_SIZE * (index % rows + 1)
        text = literal(line, longest=40, size=_KEY_SIZE)
        figure.text(x / width, y / (height + below), color=label.color, **text)
    numbered = [label._replace(text=str(n)) for n, label in enumerate(keyed, 1)]
    return [label for label in labels if not label.keyed] + numbered


def _width(text: str, size: float, longest: int = 28) -> float:
    """In points."""
    style = literal(text, longest=longest, size=size)
    return text_to_path.get_text_width_height_descent(style["s"], style["fontproperties"], False)[0]
