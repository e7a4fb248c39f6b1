"""What all charts share. matplotlib is imported here and only drawn with, never shown."""

import io
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from PIL import Image

from eigenfaces.arrays import Array
from eigenfaces.report.fonts import drawable

BLUE, ORANGE, GRAY = "#1f5fbf", "#c85a00", "#8a93a1"
_LONGEST_LABEL = 28
_MOST_TICKS = 45


def new_chart(x: str, y: str, size: tuple[float, float] = (5.2, 3.8)) -> Axes:
    axes = Figure(size, dpi=130, layout="constrained").add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_xlabel(**literal(x, "xlabel", 60))
    axes.set_ylabel(**literal(y, "ylabel", 60))
    return axes


def literal(
    text: str, key: str = "s", longest: int = _LONGEST_LABEL, size: int = 10
) -> dict[str, Any]:
    """Arguments that draw a user's text as it is: no formulas, and in a font that has it."""
    shown, font = drawable(text if len(text) <= longest else text[: longest - 1] + "\u2026")
    return {
        key: shown,
        "fontproperties": FontProperties(fname=font, size=size),
        "parse_math": False,
    }


def matrix_chart(
    axes: Axes, values: Array, rows: Sequence[str], columns: Sequence[str], **style: Any
) -> Image.Image:
    """A colored matrix, with its rows and columns named if they are few enough to read."""
    axes.figure.colorbar(axes.imshow(values, interpolation="nearest", **style), shrink=0.8)
    for axis, names, turn in ((axes.yaxis, rows, 0), (axes.xaxis, columns, 90)):
        if 0 < len(names) <= _MOST_TICKS:
            labels = [literal(name, "text", size=7 if len(names) > 15 else 9) for name in names]
            axis.set_ticks(range(len(names)), [label["text"] for label in labels], rotation=turn)
            for tick, label in zip(axis.get_ticklabels(), labels, strict=True):
                tick.set(**label)
    return finished(axes)


def finished(axes: Axes) -> Image.Image:
    buffer = io.BytesIO()
    assert isinstance(axes.figure, Figure)
    FigureCanvasAgg(axes.figure).print_png(buffer, pil_kwargs={"compress_level": 0})  # type: ignore[no-untyped-call]
    return Image.open(buffer).convert("RGB")
