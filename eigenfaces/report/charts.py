"""What all charts share. matplotlib is imported here and only drawn with, never shown."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from PIL import Image

from eigenfaces.report.fonts import drawable

BLUE, ORANGE, GRAY, INK = "#1f5fbf", "#c85a00", "#8a93a1", "#1c2430"
SMALL, LARGE = (5.2, 3.8), (7.6, 6.6)  # inches: half a page wide, and a whole one
MOST_TICKS = 50
_LONGEST_LABEL = 28


class Chart(NamedTuple):
    picture: Image.Image
    caption: str
    large: bool  # whether it needs a page's whole width to be read


def new_chart(x: str, y: str, size: tuple[float, float] = SMALL) -> Axes:
    figure = Figure(size, dpi=160, layout="constrained")
    FigureCanvasAgg(figure)
    axes = figure.add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_xlabel(**literal(x, "xlabel", 60))
    axes.set_ylabel(**literal(y, "ylabel", 45))
    return axes


def literal(
    text: str, key: str = "s", longest: int = _LONGEST_LABEL, size: float = 10
) -> dict[str, Any]:
    """Arguments that draw a user's text as it is: no formulas, and in a font that has it."""
    shown, font = drawable(text)
    return {
        key: shown if len(shown) <= longest else shown[: longest - 1] + "\u2026",
        "fontproperties": FontProperties(fname=font, size=size),
        "parse_math": False,
    }


def name_ticks(axes: Axes, columns: Sequence[str], rows: Sequence[str] = ()) -> None:
    """Name the places 0, 1, ... along each axis. There must be at most about MOST_TICKS."""
    size = 9 if max(len(rows), len(columns)) <= 15 else 6.5
    flat = sum(map(len, columns)) < 35 and max(map(len, columns), default=0) * len(columns) < 40
    for axis, names, turn in ((axes.yaxis, rows, 0), (axes.xaxis, columns, 0 if flat else 90)):
        if names:
            labels = [literal(name, "text", 20, size) for name in names]
            axis.set_ticks(range(len(names)), [label["text"] for label in labels], rotation=turn)
            for tick, label in zip(axis.get_ticklabels(), labels, strict=True):
                tick.set(**label)


def finished(axes: Axes, *caption: str) -> Chart:
    """The caption is given in sentences, of which the empty ones are dropped."""
    figure = axes.figure
    assert isinstance(figure, Figure) and isinstance(figure.canvas, FigureCanvasAgg)
    figure.canvas.draw()  # type: ignore[no-untyped-call]
    pixels = np.asarray(figure.canvas.buffer_rgba())  # type: ignore[no-untyped-call]
    text = " ".join(filter(None, caption))
    return Chart(Image.fromarray(pixels).convert("RGB"), text, figure.get_figwidth() > SMALL[0] + 1)
