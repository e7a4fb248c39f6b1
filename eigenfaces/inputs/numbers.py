"""Numbers as people and spreadsheets write them."""

import math
import re
from typing import Literal

Decimal = Literal["point", "comma"]

_MISSING = {"", "na", "n/a", "n.a.", "nan", "null", "-", "--", "\u2013", "\u2014", "?", "."}
_MISSING |= {"#n/a", "#na", "#nv", "#div/0!", "#value!", "#num!", "#ref!", "#null!"}
_DECORATION = re.compile(r"[$\u20ac\xa3\xa5\u20b9]|\b(?:USD|EUR|GBP|CHF)\b")
_GROUP_SPACE = re.compile(r"(?<=\d)[\s'\u2019](?=\d{3}(?!\d))")
_FORMS = {
    name: re.compile(
        rf"[+-]?((\d+|[1-9]\d{{0,2}}(\{group}\d{{2,3}})*\{group}\d{{3}})(\{mark}\d*)?|\{mark}\d+)"
        r"([eE][+-]?\d+)?"
    )
    for name, mark, group in (("point", ".", ","), ("comma", ",", "."))
}


def is_missing(cell: str) -> bool:
    return cell.casefold() in _MISSING


def parse(cell: str, decimal: Decimal) -> float | None:
    """Allows thousands marks, a currency, a per cent sign and an accountant's minus."""
    text, factor = cell, 1.0
    if not _FORMS[decimal].fullmatch(text):
        text = _GROUP_SPACE.sub("", _DECORATION.sub("", cell.replace("\u2212", "-"))).strip()
        if text.startswith("(") and text.endswith(")"):
            text, factor = text[1:-1].strip(), -1
        elif text.endswith("-"):
            text, factor = text[:-1].strip(), -1
        if text.endswith("%"):
            text, factor = text[:-1].strip(), factor / 100
        text = re.sub(r"^([+-])\s+", r"\1", text)
        if not _FORMS[decimal].fullmatch(text):
            return None
    plain = text.replace(",", "") if decimal == "point" else text.replace(".", "").replace(",", ".")
    value = float(plain) * factor
    return value if math.isfinite(value) else None


def is_number(cell: str) -> bool:
    return parse(cell, "point") is not None or parse(cell, "comma") is not None
