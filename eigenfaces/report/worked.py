"""The lesson's formulas with numbers in them, so that a student can check each by hand."""

import math
from typing import Any, NamedTuple

import numpy as np

from eigenfaces.arrays import Array
from eigenfaces.core.options import LOWEST_RATE
from eigenfaces.model import Model

_SIGNS = str.maketrans({"-": "\u2212", "*": "\xd7"})


class Line(NamedTuple):
    """name = formula = numbers = value"""

    name: str
    formula: str
    numbers: str
    value: str

    def __str__(self) -> str:
        return " = ".join(filter(None, self))


def figure(value: float) -> str:
    """With enough digits to get the next line from it."""
    return (
        f"{value:.5g}".translate(_SIGNS) if abs(value) < 1e5 else f"{value:.0f}".translate(_SIGNS)
    )


def pixel_steps(model: Model, found: dict[str, Any], face: Array) -> dict[str, Line]:
    """One line for each formula on the way from this face (height, width) to its signature."""
    space, n = model.pixel_space, len(model.faces)
    row, first = face.reshape(1, -1), space.eigenvalues[0]
    scaled, signature = space.scaler.apply(row)[0], space.project(row)
    pair = space.scaler.apply(model.faces.pixels[:2].reshape(2, -1)).astype(np.float64)
    inside, product = float((signature.coordinates.astype(float) ** 2).sum()), pair[0] @ pair[1]
    whole = float((scaled.astype(float) ** 2).sum())
    whole, inside = (float(f"{value:.5g}") for value in (whole, inside))  # as they are shown
    mean, deviation = space.scaler.mean[0], space.scaler.scale[0]
    if space.scaler.per_image:
        mean, deviation = row.mean(), row.std(ddof=1) or 1
    centered = _line("y₁", "x₁ - mean", "{} - {}", scaled[0], row[0, 0], mean)
    standard = "y₁", "(x₁ - mean) / deviation", "({} - {}) / {}", scaled[0]
    share, length = found["shares"][0], math.sqrt((n - 1) * first)
    return {
        "scaling": centered
        if found["scaling"] == "center"
        else _line(*standard, row[0, 0], mean, deviation),
        "gram": _line(
            "G₁₂", "(face 1 · face 2) / (n - 1)", "{} / {}", product / (n - 1), product, n - 1
        ),
        "share": _line(
            "share", "λ₁ / total variance", "{} / {}", share, first, space.total_variance
        ),
        "length": _line("‖Y\u2032v₁‖", "√((n - 1) λ₁)", "√({} * {})", length, n - 1, first),
        "residual": _line("r²", "‖y‖² - ‖z‖²", "{} - {}", max(0, whole - inside), whole, inside),
    }


def answer_steps(photo: dict[str, Any]) -> dict[str, Line]:
    """From a followed photo's likeness to its nearest person, on to its false match rate."""
    terms, evidence = photo["terms"], photo["evidence"]
    lines = {}
    if "cosine" in terms:
        product, length, cosine, offset, width = (
            terms[name] for name in ("product", "length", "cosine", "offset", "width")
        )
        lines["cosine"] = _line("cosine", "z · t / ‖y‖", "{} / {}", cosine, product, length)
        lines["evidence"] = _line(
            "evidence",
            "(cosine - offset) / width",
            "({} - {}) / {}",
            evidence,
            cosine,
            offset,
            width,
        )
    else:
        both = terms["within"], terms["residual"]
        lines["evidence"] = _line(
            "evidence", "-ln √(s² + r²)", "-ln(√({}² + {}²))", evidence, *both
        )
    location, spread, skew, people, normal, one = (
        terms[name] for name in ("location", "spread", "skew", "people", "deviations", "one_person")
    )
    if math.isfinite(normal):
        lines["deviations"] = _line(
            "u",
            "ln(1 + skew * (evidence - center) / spread) / skew",
            "ln(1 + {} * ({} - {}) / {}) / {}",
            normal,
            *(skew, evidence, location, spread, skew),
        )
        lines["one"] = _line("p", "Q(u)", "Q{}" if normal < 0 else "Q({})", one, normal)
    anybody = -math.expm1(people * math.log1p(-one)) if one < 1 else 1
    lines["rate"] = _line(
        "false match rate", "1 - (1 - p)^people", "1 - (1 - {})^{}", anybody, one, people
    )
    return lines


def answer_sentence(photo: dict[str, Any]) -> str:
    nearest, rate = photo["candidates"][0]["person"], photo["false_match_rate"]
    share = f"about {100 * rate:.3g}%" if rate > LOWEST_RATE else "under one in a million"
    chance = f"{share} of strangers would come as close to somebody"
    allowed = f"the {100 * photo['allowed_rate']:g}% that the model allows"
    if photo["enrolled"]:
        return f"The answer is {nearest}, because the model holds this very face under that name."
    if photo["status"] == "match":
        return f"The answer is {nearest}, because {chance}, which is within {allowed}."
    return f"The answer is unknown. The nearest is {nearest}, but {chance}, more than {allowed}."


def _line(name: str, formula: str, pattern: str, value: float, *numbers: float) -> Line:
    shown = (f"({figure(number)})" if number < 0 else figure(number) for number in numbers)
    filled = pattern.translate(_SIGNS).format(*shown)
    return Line(name, formula.translate(_SIGNS), filled, figure(value))
